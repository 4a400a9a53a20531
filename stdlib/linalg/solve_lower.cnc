// Solves L X = B by forward substitution. [rest : i, j, k] is B(i, j) less the first k terms of its sum.
type Real = double;
param N, M;
param bool unit = false;  // Take the diagonal to be ones, as in the L of linalg/lu.cnc.
[Real l : i, k];
[Real rest : i, j, k];
[Real x : i, j];

env -> [L @ l : 0..<N, 0..<N], [B @ rest : 0..<N, 0..<M, 0];
env <- [X @ x : 0..<N, 0..<M];

(eliminate : i, j, k) where 0 <= k < i < N, 0 <= j < M
  <- [before @ rest : i, j, k], [factor @ l : i, k], [known @ x : k, j]
  -> [after @ rest : i, j, k+1]
  { after = std::fma(-factor, known, before); }

(divide : i, j) where 0 <= i < N, 0 <= j < M
  <- [left @ rest : i, j, i], [diagonal @ l : i, i]
  -> [unknown @ x : i, j]
  { unknown = unit ? left : left / diagonal; }
