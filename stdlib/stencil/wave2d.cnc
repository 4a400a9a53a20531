// The wave equation by leapfrog steps, on a membrane with a fixed rim. Stable for courant <= 1/sqrt(2).
// `previous` is the displacement one step before `initial`.
type Real = double;
param X, Y, T = 100;
param Real courant = 0.5;  // Cells that a wave crosses in one step.
[Real u : t, i, j];

env -> [previous @ u : -1, 0..<X, 0..<Y], [initial @ u : 0, 0..<X, 0..<Y];
env <- [result @ u : T, 0..<X, 0..<Y];

(advance : t, i, j) where 1 <= t <= T, 0 <= i < X, 0 <= j < Y
  <- [old @ u : t-2, i, j], [c @ u : t-1, i, j],
     [x0 @ u : t-1, i-1, j] else 0, [x1 @ u : t-1, i+1, j] else 0,
     [y0 @ u : t-1, i, j-1] else 0, [y1 @ u : t-1, i, j+1] else 0
  -> [next @ u : t, i, j]
  { next = 2 * c - old + courant * courant * (x0 + x1 + y0 + y1 - 4 * c); }
