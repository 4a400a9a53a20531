// The lower triangle of C + A A^T. The upper one comes out as it went in.
param N, K;
[double a : i, k];
[double c : i, j, k];
[double sum : i, j];

env -> [A @ a : 0..<N, 0..<K], [C @ c : 0..<N, 0..<N, 0];
env <- [sum : 0..<N, 0..<N];

(update : i, j, k) where 0 <= j <= i < N, 0 <= k < K
  <- [x @ a : i, k], [y @ a : j, k], [before @ c : i, j, k] -> [after @ c : i, j, k+1]
  { after = before + x * y; }

(gather : i, j) where 0 <= i < N, 0 <= j < N
  <- [last @ c : i, j, K] if j <= i else [c : i, j, 0] -> [sum : i, j]
  { sum = last; }
