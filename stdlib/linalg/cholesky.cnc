// A = L L^T. [a : i, j, k] is entry (i, j) after k columns have been eliminated.
// A must be positive definite. Only its lower triangle is read.
type Real = double;
param N;
[Real a : i, j, k];
[Real l : i, j];

env -> [A @ a : 0..<N, 0..<N, 0];
env <- [L @ l : 0..<N, 0..<N] else 0;

(pivot : k) where 0 <= k < N
  <- [x @ a : k, k, k]
  -> [root @ l : k, k]
  {
    if (!(x > 0)) throw std::domain_error("the matrix is not positive definite");
    root = std::sqrt(x);
  }

(scale : i, k) where 0 <= k < i < N
  <- [x @ a : i, k, k], [root @ l : k, k]
  -> [y @ l : i, k]
  { y = x / root; }

(update : i, j, k) where 0 <= k < j <= i < N
  <- [x @ a : i, j, k], [p @ l : i, k], [q @ l : j, k]
  -> [y @ a : i, j, k+1]
  { y = std::fma(-p, q, x); }
