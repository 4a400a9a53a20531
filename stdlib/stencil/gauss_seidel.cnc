// T Gauss-Seidel sweeps towards 4 u - (its four neighbours) = source, with zero outside the grid.
type Real = double;
param X, Y, T = 50;
param Real omega = 1;  // Between 1 and 2 it over-relaxes.
[Real source : i, j];
[Real u : t, i, j];

env -> [initial @ u : 0, 0..<X, 0..<Y], [source : 0..<X, 0..<Y];
env <- [result @ u : T, 0..<X, 0..<Y];

(sweep : t, i, j) where 1 <= t <= T, 0 <= i < X, 0 <= j < Y
  <- [c @ u : t-1, i, j], [source : i, j],
     [x0 @ u : t, i-1, j] else 0, [x1 @ u : t-1, i+1, j] else 0,
     [y0 @ u : t, i, j-1] else 0, [y1 @ u : t-1, i, j+1] else 0
  -> [next @ u : t, i, j]
  { next = c + omega * (Real(0.25) * (x0 + x1 + y0 + y1 + source) - c); }
