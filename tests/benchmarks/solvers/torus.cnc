// examples/heat2d.cnc with both axes wrapped.
param N, T = 100;
[double u : t, i wrap 0..<N, j wrap 0..<N];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

(relax : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [c @ u : t-1, i, j], [w @ u : t-1, i, j-1], [e @ u : t-1, i, j+1],
     [n @ u : t-1, i-1, j], [s @ u : t-1, i+1, j]
  -> [next @ u : t, i, j]
  { next = 0.2 * (c + w + e + n + s); }
