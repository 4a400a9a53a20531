// Faces large enough to be stored over those that their tiles loaded.
// verify: N=56 T=18 --tile 18x20x20x80 --threads 2
// verify: N=56 T=18 --tile 9x40x40x80 --ranks 2
param N, T;
[uint64_t u : t, i, j, k];
env <- [u : T, 0..<N, 0..<N, 0..<N] else 0;
(mix : t, i, j, k) where 1 <= t <= T, 0 <= i < N, 0 <= j < N, 0 <= k < N
  <- [a @ u : t-1, i-1, j-1, k] else i, [b @ u : t-1, i+1, j, k-1] else j, [c @ u : t-1, i, j+1, k+1] else k
  -> [next @ u : t, i, j, k]
  { next = 3 * a + 5 * b + 7 * c + 1; }
