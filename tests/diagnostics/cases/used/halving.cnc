param T = 100;
[double x : t];
env <- [last @ x : T], [history @ x : 0..T];
(halve : t) where 0 <= t <= T <- [old @ x : t-1] else 1 -> [x : t] { x = old / 2; }
stop T <- [x : T] { return x < 0.01; }
