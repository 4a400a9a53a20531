// Halves a row until its largest value is below 1. It keeps every round, with the rounds on the second axis.
type Real = double;
param N, T = 1000000000000;
param double share = 1;
let K = { std::int64_t(share * N) };
require K <= N;
[Real u : i, t];
[Real top : t] reduce max;

env -> [start @ u : 0..<N, 0];
env <- [last @ u : 0..<K, T], [history @ u : 0..<N, 0..T];

(halve : i, t) where 0 <= i < N, 1 <= t <= T <- [old @ u : i, t-1] -> [u : i, t], [top : t] { top = u = old / 2; }

stop T where T > 0 <- [top : T] else 0 { return top < 1; }
