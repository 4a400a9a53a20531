// Solves U X = B by back substitution. [rest : i, j, k] is B(i, j) less the terms of its sum from k on.
type Real = double;
param N, M;
[Real u : i, k];
[Real rest : i, j, k];
[Real x : i, j];

env -> [U @ u : 0..<N, 0..<N], [B @ rest : 0..<N, 0..<M, N];
env <- [X @ x : 0..<N, 0..<M];

(eliminate : i, j, k) where 0 <= i < k < N, 0 <= j < M
  <- [before @ rest : i, j, k+1], [factor @ u : i, k], [known @ x : k, j]
  -> [after @ rest : i, j, k]
  { after = std::fma(-factor, known, before); }

(divide : i, j) where 0 <= i < N, 0 <= j < M
  <- [left @ rest : i, j, i+1], [diagonal @ u : i, i]
  -> [unknown @ x : i, j]
  { unknown = left / diagonal; }
