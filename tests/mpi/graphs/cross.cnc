// A five-point stencil, whose tiles are slanted.
param N, T;
[uint64_t u : t, i, j];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

(mix : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [c @ u : t-1, i, j], [w @ u : t-1, i, j-1] else 1, [e @ u : t-1, i, j+1] else 2,
     [n @ u : t-1, i-1, j] else 3, [s @ u : t-1, i+1, j] else 4
  -> [next @ u : t, i, j]
  { next = c + 2 * w + 4 * e + 6 * n + 10 * s; }
