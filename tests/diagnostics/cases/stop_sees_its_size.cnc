param N, T;
let HALF = T / 2;
let double dt = { 1.0 / HALF };
require { T < 100 } "too long";
[double force : t];
[double x : t];
[double smooth : t];
env -> [force : 0..T];
env <- [x : T];
(move : t) where 0 <= t <= T <- [force : t] -> [x : t] { x = force * dt; }
(average : t) where 0 <= t <= T <- [x : t..t+1] else 0 -> [smooth : t] { smooth = x(t) + x(t+1); }
stop T <- [smooth : T] { return smooth > 1; }
