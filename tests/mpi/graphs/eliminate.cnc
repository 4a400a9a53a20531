// The dependences of Gaussian elimination: every later row reads row k, and the work shrinks to one corner.
param N;
require N >= 1;
[uint64_t a : k, i, j];

env -> [matrix @ a : 0, 0..<N, 0..<N];
env <- [corner @ a : N-1, N-1, N-1];

(update : k, i, j) where 0 <= k < i < N, k < j < N
  <- [x @ a : k, i, j], [column @ a : k, i, k], [row @ a : k, k, j] -> [y @ a : k+1, i, j]
  { y = 3 * x + 5 * column + 7 * (row ^ x); }

tile (update) along k, i, j;
