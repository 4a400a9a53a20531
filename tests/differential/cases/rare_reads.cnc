// Reads that most steps do not make: at a point, along a line across the rows, and in place of another read.
// verify: N=40 T=12 S=9
// verify: N=40 T=12 S=0 --tile 5x7x21 --threads 2
param N, T, S;
[uint32_t pulse : t];
[uint32_t u : t, i, j];
env <- [u : T, 0..<N, 0..<N] else 0;
(fire : t) where 1 <= t <= T -> [pulse : t] { pulse = 1000 * t; }
(mix : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [point @ pulse : t] if i == S and j == 20 else 1,
     [line @ pulse : t] if j == S + 25 else { i },
     [swapped @ pulse : t] if i == 30 and j == S else [u : t-1, i-1, j+1] else 2,
     [old @ u : t-1, i+1, j-1] else j
  -> [next @ u : t, i, j]
  { next = 3 * point + 5 * line + 7 * swapped + 11 * old; }
