// Heat, with laplacian.cnc used in every step.
param N, T;
[double u : t, i, j];
[double curvature : t, i, j];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

use (apply : t) = "laplacian.cnc" (u = [u : t, 0..<N, 0..<N], curvature = [curvature : t, 0..<N, 0..<N])
  where 0 <= t < T;

(advance : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N
  <- [old @ u : t, i, j], [curvature : t, i, j] -> [u : t+1, i, j]
  { u = old + 0.2 * curvature; }
