// Peaceman-Rachford diffusion: each half step solves tridiagonal systems along one axis, by the Thomas algorithm.
param N, T;
param double r = 0.75;
[double pivot : i];
[double u : t, i, j];
[double p : t, i, j];
[double v : t, i, j];
[double q : t, i, j];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

(factor : i) where 0 <= i < N
  <- [before @ pivot : i-1] else 0 -> [inverse @ pivot : i]
  { inverse = 1 / (1 + 2 * r - r * r * before); }

<cell : t, i, j> where 1 <= t <= T, 0 <= i < N, 0 <= j < N;
<cell> :: (down), (up), (right), (left);

(down : t, i, j)
  <- [w @ u : t-1, i, j-1..j+1] else 0, [before @ p : t, i-1, j] else 0, [pivot : i] -> [p : t, i, j]
  { p = (r * (w(j-1) + w(j+1)) + (1 - 2 * r) * w(j) + r * before) * pivot; }

(up : t, i, j) <- [p : t, i, j], [after @ v : t, i+1, j] else 0, [pivot : i] -> [v : t, i, j]
  { v = p + r * pivot * after; }

(right : t, i, j)
  <- [w @ v : t, i-1..i+1, j] else 0, [before @ q : t, i, j-1] else 0, [pivot : j] -> [q : t, i, j]
  { q = (r * (w(i-1) + w(i+1)) + (1 - 2 * r) * w(i) + r * before) * pivot; }

(left : t, i, j) <- [q : t, i, j], [after @ u : t, i, j+1] else 0, [pivot : j] -> [u : t, i, j]
  { u = q + r * pivot * after; }
