// Solves 6 u - (its six neighbours) = source, with zero outside a grid of any shape, by multigrid cycles. It stops
// when the largest residual is at most `tolerance` times the largest source. T is only a limit.
type Real = double;
const LEVELS = 3;  // How often the grid is halved.
param X, Y, Z, T = 100;
param Real tolerance = 1e-8;

[Real source : i, j, k];
[Real u : t, i, j, k];
[Real residual : t, i, j, k];
[Real correction : t, i, j, k];
[Real largest : t] reduce max;
[Real scale] reduce max;

env -> [source : 1..X, 1..Y, 1..Z];
env <- [solution @ u : T, 1..X, 1..Y, 1..Z] else 0, [residuals @ largest : 0..T] else 0;

(weigh : i, j, k) where 1 <= i <= X, 1 <= j <= Y, 1 <= k <= Z <- [source : i, j, k] -> [scale] { scale = abs(source); }

(measure : t, i, j, k) where 0 <= t <= T, 1 <= i <= X, 1 <= j <= Y, 1 <= k <= Z
  <- [source : i, j, k], [c @ u : t, i, j, k] else 0,
     [x0 @ u : t, i-1, j, k] else 0, [x1 @ u : t, i+1, j, k] else 0,
     [y0 @ u : t, i, j-1, k] else 0, [y1 @ u : t, i, j+1, k] else 0,
     [z0 @ u : t, i, j, k-1] else 0, [z1 @ u : t, i, j, k+1] else 0
  -> [residual : t, i, j, k], [largest : t]
  {
    residual = source + x0 + x1 + y0 + y1 + z0 + z1 - 6 * c;
    largest = abs(residual);
  }

use (cycle : t) = "parts/cycle3d.cnc"
  (f = [residual : t, 1..X, 1..Y, 1..Z], u = [correction : t, 1..X, 1..Y, 1..Z], LEVELS = LEVELS, Real = Real)
  where 0 <= t < T;

(advance : t, i, j, k) where 0 <= t < T, 1 <= i <= X, 1 <= j <= Y, 1 <= k <= Z
  <- [old @ u : t, i, j, k] else 0, [correction : t, i, j, k] -> [u : t+1, i, j, k]
  { u = old + correction; }

stop T <- [largest : T] else 0, [scale] else 0
  {
    if (!std::isfinite(largest)) throw std::domain_error("the residual is not finite");
    return largest <= tolerance * scale;
  }
