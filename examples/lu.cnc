// LU without pivoting. Both factors are packed into one matrix, as LAPACK packs them.
//   cncc run examples/lu.cnc N=500 --in A=random
param N;
[double a : i, j, k];
[double f : i, j];

env -> [A @ a : 0..<N, 0..<N, 0];
env <- [LU @ f : 0..<N, 0..<N];

(upper : k, j) where 0 <= k <= j < N
  <- [x @ a : k, j, k] -> [y @ f : k, j]
  { y = x; }

(lower : i, k) where 0 <= k < i < N
  <- [x @ a : i, k, k], [pivot @ f : k, k] -> [y @ f : i, k]
  { y = x / pivot; }

(update : i, j, k) where 0 <= k < i < N, k < j < N
  <- [x @ a : i, j, k], [l @ f : i, k], [u @ f : k, j] -> [y @ a : i, j, k+1]
  { y = std::fma(-l, u, x); }
