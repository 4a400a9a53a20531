// Levenshtein distance between two byte strings.
//   cncc run examples/edit.cnc --in a=examples/heat2d.cnc --in b=examples/heat3d.cnc
param N, M;
[uint8_t a : i];
[uint8_t b : j];
[int d : i, j];

env -> [a : 0..<N], [b : 0..<M];
env <- [distance @ d : N-1, M-1] else { std::max(N, M) };

(compare : i, j) where 0 <= i < N, 0 <= j < M
  <- [x @ a : i], [y @ b : j],
     [up @ d : i-1, j] else { j + 1 },
     [left @ d : i, j-1] else { i + 1 },
     [diagonal @ d : i-1, j-1] else { std::max(i, j) }
  -> [best @ d : i, j]
  { best = std::min(std::min(up, left) + 1, diagonal + (x != y)); }
