// Five-point diffusion on a plate whose surroundings stay at zero. Stable for alpha <= 1/4.
type Real = double;
param X, Y, T = 100;
param Real alpha = 0.2;
[Real u : t, i, j];

env -> [initial @ u : 0, 0..<X, 0..<Y];
env <- [result @ u : T, 0..<X, 0..<Y];

(relax : t, i, j) where 1 <= t <= T, 0 <= i < X, 0 <= j < Y
  <- [c @ u : t-1, i, j],
     [x0 @ u : t-1, i-1, j] else 0, [x1 @ u : t-1, i+1, j] else 0,
     [y0 @ u : t-1, i, j-1] else 0, [y1 @ u : t-1, i, j+1] else 0
  -> [next @ u : t, i, j]
  { next = c + alpha * (x0 + x1 + y0 + y1 - 4 * c); }
