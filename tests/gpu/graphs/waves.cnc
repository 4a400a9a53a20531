// Stages that run wave by wave, with buffers that fold in device memory.
param N, T = 7;
require N >= 4;

[uint64_t a : k, i, j];
[uint64_t pivots : k, j];
[uint32_t wide : t, i, j];

env -> [start @ a : 0, 0..<N, 0..<N], [stripe @ wide : 3, 0..<N, 1];
env <- [pivots : 0..<N, 0..<N], [result @ wide : T, 0..<N, 0..<N] else 0;

// Every row reads the pivot row, so thread blocks cannot ignore each other. [a] is updated in place.
(choose : k, j) where 0 <= k < N, 0 <= j < N <- [x @ a : k, k, j] -> [y @ pivots : k, j] { y = 3 * x + 1; }

(eliminate : k, i, j) where 0 <= k < i < N, 0 <= j < N
  <- [x @ a : k, i, j], [pivot @ pivots : k, j]
  -> [y @ a : k+1, i, j]
  { y = 5 * x + pivot; }

// Its halo is too wide for 48 KiB of shared memory, and an input lies inside its tiles.
(spread : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N, t != 3 or j != 1
  <- [old @ wide : t-2, i, j] else i, [up @ wide : t-1, i-40, j+1] else j, [left @ wide : t-1, i+1, j-40] else t
  -> [next @ wide : t, i, j]
  { next = 3 * old + 5 * up + 7 * left; }
