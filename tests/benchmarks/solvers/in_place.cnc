// used.cnc, with the step of laplacian.cnc written in place.
param N, T;
[double u : t, i, j];
[double curvature : t, i, j];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

(curve : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N
  <- [row @ u : t, i, j-1..j+1] else 0, [column @ u : t, i-1..i+1, j] else 0 -> [curvature : t, i, j]
  { curvature = row(j-1) + row(j+1) + column(i-1) + column(i+1) - 4 * row(j); }

(advance : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N
  <- [old @ u : t, i, j], [curvature : t, i, j] -> [u : t+1, i, j]
  { u = old + 0.2 * curvature; }
