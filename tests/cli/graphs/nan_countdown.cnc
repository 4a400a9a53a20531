// Counts down from its input, and divides by what is left.
param T = 1000;
param double last = 0;
[double left : t];
[double share : t];
env -> [from @ left : 0];
env <- [share : T];

(count : t) where 1 <= t <= T <- [old @ left : t-1] -> [left : t], [share : t] { left = old - 1; share = 1 / left; }

require T >= 1;
stop T <- [left : T] { return left <= last; }
