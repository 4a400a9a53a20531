// C = A B, one multiply-add per step.
//   cncc run examples/gemm.cnc M=1000 N=1000 K=1000 --in A=random --in B=random
param M, N, K;
[double a : i, k];
[double b : k, j];
[double c : i, j, k];

env -> [A @ a : 0..<M, 0..<K], [B @ b : 0..<K, 0..<N];
env <- [C @ c : 0..<M, 0..<N, K] else 0;

(multiply : i, j, k) where 0 <= i < M, 0 <= j < N, 0 <= k < K
  <- [x @ a : i, k], [y @ b : k, j], [sum @ c : i, j, k] else 0
  -> [next @ c : i, j, k+1]
  { next = std::fma(x, y, sum); }
