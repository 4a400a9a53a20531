// A product of rectangular matrices of floats, as a sum.
param M, K, N;
[float A : i, k];
[float B : k, j];
[float C : i, j] reduce +;

env -> [A : 0..<M, 0..<K], [B : 0..<K, 0..<N];
env <- [C : 0..<M, 0..<N] else 0;

(multiply : i, j, k) where 0 <= i < M, 0 <= j < N, 0 <= k < K
  <- [A : i, k], [B : k, j] -> [C : i, j]
  { C = A * B; }
