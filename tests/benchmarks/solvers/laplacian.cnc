param N;
[double u : i, j];
[double curvature : i, j];

env -> [u : 0..<N, 0..<N];
env <- [curvature : 0..<N, 0..<N];

(curve : i, j) where 0 <= i < N, 0 <= j < N
  <- [row @ u : i, j-1..j+1] else 0, [column @ u : i-1..i+1, j] else 0 -> [curvature : i, j]
  { curvature = row(j-1) + row(j+1) + column(i-1) + column(i+1) - 4 * row(j); }
