// Jacobi's method for a dense system. The inverse of the diagonal is a matrix that exists only there.
param N, T;
[double A : i, j];
[double b : i];
[double inverse : i, j];
[double others : t, i] reduce +;
[double x : t, i];

env -> [A : 0..<N, 0..<N], [b : 0..<N];
env <- [x : T, 0..<N] else 0;

(invert : i) where 0 <= i < N <- [A : i, i] -> [inverse : i, i] { inverse = 1 / A; }

(multiply : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N, j != i
  <- [A : i, j], [x : t-1, j] else 0 -> [others : t, i]
  { others = A * x; }

(solve : t, i) where 1 <= t <= T, 0 <= i < N
  <- [b : i], [others : t, i] else 0, [inverse : i, i] -> [x : t, i]
  { x = inverse * (b - others); }
