param N, T;
const LIMIT = 5;
[double x : t];
env <- [x : T];
(decay : t) where 0 <= t <= T <- [old @ x : t-1] else 1 -> [x : t] { x = old / 2; }
stop LIMIT where x > 0 <- [x : T] { return x < 0.5; }
stop T <- [x : T] { return x < 0.5; }
