// A stencil that could update its plane in place, if its domain were one convex piece.
// verify: N=20 T=5
// verify: N=20 T=9 --tile 4x7x9x11 --threads 2
param N, T;
[uint64_t u : t, i, j, k];
env <- [result @ u : T, 0..<N, 0..<N, 0..<N] else 0;
(relax : t, i, j, k) where 1 <= t <= T, 0 <= i < N, 0 <= j < N, 0 <= k < N, i < 5 or j < 7
  <- [c @ u : t-1, i, j, k] else 1,
     [x0 @ u : t-1, i-1, j, k] else i, [x1 @ u : t-1, i+1, j, k] else 2,
     [y0 @ u : t-1, i, j-1, k] else j, [y1 @ u : t-1, i, j+1, k] else k
  -> [next @ u : t, i, j, k]
  { next = c + 3 * x0 + 5 * x1 + 7 * y0 + 11 * y1; }
