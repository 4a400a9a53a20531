// Heat, with its hottest cell measured every 50 steps. solvers.py adds the `stop` line.
param N, T = 1000000000;
param double cool = 0;
[double u : t, i, j];
[double hottest : t] reduce max;

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N], [last @ hottest : T] else 0;

(relax : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [c @ u : t-1, i, j], [w @ u : t-1, i, j-1] else 0, [e @ u : t-1, i, j+1] else 0,
     [n @ u : t-1, i-1, j] else 0, [s @ u : t-1, i+1, j] else 0
  -> [next @ u : t, i, j]
  { next = 0.2 * (c + w + e + n + s); }

(measure : t, i, j) where 1 <= t <= T, t % 50 == 0, 0 <= i < N, 0 <= j < N
  <- [u : t, i, j] -> [hottest : t] { hottest = u; }
