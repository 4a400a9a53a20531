// The wave equation by leapfrog steps, in a box with fixed walls. Stable for courant <= 1/sqrt(3).
// `previous` is the displacement one step before `initial`.
type Real = double;
param X, Y, Z, T = 50;
param Real courant = 0.5;  // Cells that a wave crosses in one step.
[Real u : t, i, j, k];

env -> [previous @ u : -1, 0..<X, 0..<Y, 0..<Z], [initial @ u : 0, 0..<X, 0..<Y, 0..<Z];
env <- [result @ u : T, 0..<X, 0..<Y, 0..<Z];

(advance : t, i, j, k) where 1 <= t <= T, 0 <= i < X, 0 <= j < Y, 0 <= k < Z
  <- [old @ u : t-2, i, j, k], [c @ u : t-1, i, j, k],
     [x0 @ u : t-1, i-1, j, k] else 0, [x1 @ u : t-1, i+1, j, k] else 0,
     [y0 @ u : t-1, i, j-1, k] else 0, [y1 @ u : t-1, i, j+1, k] else 0,
     [z0 @ u : t-1, i, j, k-1] else 0, [z1 @ u : t-1, i, j, k+1] else 0
  -> [next @ u : t, i, j, k]
  { next = 2 * c - old + courant * courant * (x0 + x1 + y0 + y1 + z0 + z1 - 6 * c); }
