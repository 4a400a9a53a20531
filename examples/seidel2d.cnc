// Nine-point Gauss-Seidel sweeps: no loop of the plain nest is parallel.
//   cncc run examples/seidel2d.cnc N=1000 --in initial=random
param N, T = 50;
[double u : t, i, j];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

(sweep : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [above @ u : t, i-1, j-1..j+1] else 0,
     [left @ u : t, i, j-1] else 0,
     [here @ u : t-1, i, j..j+1] else 0,
     [below @ u : t-1, i+1, j-1..j+1] else 0
  -> [next @ u : t, i, j]
  {
    next = (above(j-1) + above(j) + above(j+1) + left + here(j) + here(j+1)
            + below(j-1) + below(j) + below(j+1)) / 9.0;
  }
