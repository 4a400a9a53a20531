// A p and A^T r in one pass: one step writes to two reductions.
param M, N;
[int64_t a : i, j];
[int64_t p : j];
[int64_t r : i];
[int64_t q : i] reduce +;
[int64_t s : j] reduce +;

env -> [A @ a : 0..<M, 0..<N], [p : 0..<N], [r : 0..<M];
env <- [q : 0..<M] else 0, [s : 0..<N] else 0;

(multiply : i, j) where 0 <= i < M, 0 <= j < N
  <- [a : i, j], [p : j], [r : i] -> [q : i], [s : j]
  { q = a * p; s = a * r; }
