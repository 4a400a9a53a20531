// The cheapest way to bracket a product of N matrices, with one step for each place to split.
param N;
require N >= 1;
[int64_t side : i];
[int64_t cost : i, j] reduce min;

env -> [side : 0..N];
env <- [cheapest @ cost : 0, N-1] else 0;

(split : i, j, k) where 0 <= i <= k < j < N
  <- [left @ cost : i, k] else 0, [right @ cost : k+1, j] else 0,
     [rows @ side : i], [inner @ side : k+1], [columns @ side : j+1]
  -> [cost : i, j]
  { cost = left + right + rows * inner * columns; }
