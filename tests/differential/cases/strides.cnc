// Folded buffers whose inputs and outputs have gaps, with equal and unequal steps along the axes of a wave.
// verify: N=37 --plan tiled --in even=random --in odd=random
// verify: N=37 --tile 11x14 --ranks 2 --in even=random --in odd=random
param N;
require N >= 1;
[uint32_t first : i, j];
[uint32_t second : i, j];
[uint32_t u : i, j];
[uint32_t v : i, j];
env -> [even @ first : 0..<N, 0..<N], [odd @ second : 0..<N, 0..<N];
env <- [u : 0..<N, 0..<N] else 5, [v : 0..<N, 0..<N];

(red : i, j) where 0 <= i < N, 0 <= j < N, (i + j) % 2 == 0
  <- [first : i, j], [up @ u : i-1, j] else 1, [left @ u : i, j-1] else 2 -> [u : i, j]
  { u = first + 3 * up + 5 * left; }

(black : i, j) where 0 <= i < N, 0 <= j < N, (i + j) % 2 == 1, i % 3 < 2
  <- [second : i, j], [up @ u : i-1, j] else 3, [left @ u : i, j-1] else 4 -> [u : i, j]
  { u = second + 7 * up + 11 * left; }

(seed : i, j) where 0 <= i < N, 0 <= j < N, j % 3 == 1
  <- [first : i, j] -> [v : i, j]
  { v = first; }

(sweep : i, j) where 0 <= i < N, 0 <= j < N, j % 3 != 1
  <- [up @ v : i-1, j] else 1, [left @ v : i, j-1] else 2, [u : i, j] else 9 -> [v : i, j]
  { v = u + 3 * up + 5 * left; }
