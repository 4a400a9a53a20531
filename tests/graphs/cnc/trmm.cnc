// A^T B, for a lower triangular A with ones on its diagonal. Each sum starts at a k of its own.
param M, N;
[double a : k, i];
[double b : i, j];
[double sum : i, j, k];

env -> [A @ a : 0..<M, 0..<M], [B @ b : 0..<M, 0..<N];
env <- [product @ sum : 0..<M, 0..<N, M-1];

(start : i, j) where 0 <= i < M, 0 <= j < N <- [b : i, j] -> [sum : i, j, i] { sum = b; }

(add : i, j, k) where 0 <= i < k < M, 0 <= j < N
  <- [a : k, i], [b : k, j], [before @ sum : i, j, k-1] -> [sum : i, j, k]
  { sum = before + a * b; }
