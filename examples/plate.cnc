// Diffusion with the rim held at its first temperature, by a step of its own.
//   cncc run examples/plate.cnc N=1000 --in initial=random
param N, T = 100;
require N >= 2;
[double u : t, i, j];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

<cell : t, i, j> where 1 <= t <= T, 0 <= i < N, 0 <= j < N;
<cell> :: (hold), (relax);

(hold : t, i, j) where i == 0 or j == 0 or i == N-1 or j == N-1
  <- [c @ u : t-1, i, j] -> [next @ u : t, i, j]
  { next = c; }

(relax : t, i, j) where 0 < i < N-1, 0 < j < N-1
  <- [row @ u : t-1, i, j-1..j+1], [n @ u : t-1, i-1, j], [s @ u : t-1, i+1, j]
  -> [next @ u : t, i, j]
  { next = 0.2 * (row(j) + row(j-1) + row(j+1) + n + s); }
