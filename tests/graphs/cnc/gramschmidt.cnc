// A = Q R by modified Gram-Schmidt. [a : k, i, j] has lost its parts along the first k columns of Q.
param M, N;
require M >= N;
[double a : k, i, j];
[double q : i, k];
[double r : k, j];
[double dot : k, j] reduce +;

env -> [A @ a : 0, 0..<M, 0..<N];
env <- [Q @ q : 0..<M, 0..<N], [R @ r : 0..<N, 0..<N] else 0;

(project : k, i, j) where 0 <= k <= j < N, 0 <= i < M
  <- [x @ a : k, i, k], [y @ a : k, i, j] -> [dot : k, j]
  { dot = x * y; }

(scale : k, j) where 0 <= k <= j < N
  <- [dot : k, j], [square @ dot : k, k] -> [r : k, j]
  { r = dot / std::sqrt(square); }

(normalise : k, i) where 0 <= k < N, 0 <= i < M <- [a : k, i, k], [r : k, k] -> [q : i, k] { q = a / r; }

(subtract : k, i, j) where 0 <= k < j < N, 0 <= i < M
  <- [before @ a : k, i, j], [q : i, k], [r : k, j] -> [after @ a : k+1, i, j]
  { after = before - q * r; }
