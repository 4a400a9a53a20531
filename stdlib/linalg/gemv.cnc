// y = A x.
type Real = double;
param M, N;
[Real a : i, j];
[Real x : j];
[Real y : i] reduce +;

env -> [A @ a : 0..<M, 0..<N], [x : 0..<N];
env <- [y : 0..<M] else 0;

(multiply : i, j) where 0 <= i < M, 0 <= j < N
  <- [entry @ a : i, j], [x : j] -> [term @ y : i]
  { term = entry * x; }
