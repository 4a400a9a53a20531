// Solves (A + shift I) X = B with four graphs from the standard library, and reports the largest residual.
//   cncc run examples/solve.cnc N=500 M=2 --in A=random --in B=random
param N, M;
param double shift = 0;
[double a : i, j];
[double b : i, j];
[double shifted : i, j];
[double factors : i, j];
[int64_t order : i];
[double ordered : i, j];
[double y : i, j];
[double x : i, j];
[double product : i, j];
[double residual] reduce max;

env -> [A @ a : 0..<N, 0..<N], [B @ b : 0..<N, 0..<M];
env <- [X @ x : 0..<N, 0..<M], [residual] else 0;

(add_shift : i, j) where 0 <= i < N, 0 <= j < N
  <- [a : i, j] -> [shifted : i, j]
  { shifted = i == j ? a + shift : a; }

use factor = "linalg/lu_pivot.cnc"
  (A = [shifted : 0..<N, 0..<N], LU = [factors : 0..<N, 0..<N], order = [order : 0..<N]);

(reorder : i, j) where 0 <= i < N, 0 <= j < M
  <- [order : i], [b : 0..<N, j] -> [ordered : i, j]
  { ordered = b(order); }

use forward = "linalg/solve_lower.cnc"
  (L = [factors : 0..<N, 0..<N], unit = true, B = [ordered : 0..<N, 0..<M], X = [y : 0..<N, 0..<M]);

use backward = "linalg/solve_upper.cnc"
  (U = [factors : 0..<N, 0..<N], B = [y : 0..<N, 0..<M], X = [x : 0..<N, 0..<M]);

use check = "linalg/gemm.cnc" (A = [shifted : 0..<N, 0..<N], B = [x : 0..<N, 0..<M], C = [product : 0..<N, 0..<M]);

(compare : i, j) where 0 <= i < N, 0 <= j < M
  <- [product : i, j], [b : i, j] -> [residual]
  { residual = std::abs(product - b); }
