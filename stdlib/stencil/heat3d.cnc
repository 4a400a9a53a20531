// Seven-point diffusion in a box whose surroundings stay at zero. Stable for alpha <= 1/6.
type Real = double;
param X, Y, Z, T = 50;
param Real alpha = 0.125;
[Real u : t, i, j, k];

env -> [initial @ u : 0, 0..<X, 0..<Y, 0..<Z];
env <- [result @ u : T, 0..<X, 0..<Y, 0..<Z];

(relax : t, i, j, k) where 1 <= t <= T, 0 <= i < X, 0 <= j < Y, 0 <= k < Z
  <- [c @ u : t-1, i, j, k],
     [x0 @ u : t-1, i-1, j, k] else 0, [x1 @ u : t-1, i+1, j, k] else 0,
     [y0 @ u : t-1, i, j-1, k] else 0, [y1 @ u : t-1, i, j+1, k] else 0,
     [z0 @ u : t-1, i, j, k-1] else 0, [z1 @ u : t-1, i, j, k+1] else 0
  -> [next @ u : t, i, j, k]
  { next = c + alpha * (x0 + x1 + y0 + y1 + z0 + z1 - 6 * c); }
