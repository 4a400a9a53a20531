// Solves 4 u - (its four neighbours) = source, with zero outside a grid of any shape, by multigrid cycles. It stops
// when the largest residual is at most `tolerance` times the largest source. T is only a limit.
type Real = double;
const LEVELS = 5;  // How often the grid is halved.
param X, Y, T = 100;
param Real tolerance = 1e-8;

[Real source : i, j];
[Real u : t, i, j];
[Real residual : t, i, j];
[Real correction : t, i, j];
[Real largest : t] reduce max;
[Real scale] reduce max;

env -> [source : 1..X, 1..Y];
env <- [solution @ u : T, 1..X, 1..Y] else 0, [residuals @ largest : 0..T] else 0;

(weigh : i, j) where 1 <= i <= X, 1 <= j <= Y <- [source : i, j] -> [scale] { scale = abs(source); }

(measure : t, i, j) where 0 <= t <= T, 1 <= i <= X, 1 <= j <= Y
  <- [source : i, j], [c @ u : t, i, j] else 0,
     [x0 @ u : t, i-1, j] else 0, [x1 @ u : t, i+1, j] else 0,
     [y0 @ u : t, i, j-1] else 0, [y1 @ u : t, i, j+1] else 0
  -> [residual : t, i, j], [largest : t]
  {
    residual = source + x0 + x1 + y0 + y1 - 4 * c;
    largest = abs(residual);
  }

use (cycle : t) = "parts/cycle2d.cnc"
  (f = [residual : t, 1..X, 1..Y], u = [correction : t, 1..X, 1..Y], LEVELS = LEVELS, Real = Real)
  where 0 <= t < T;

(advance : t, i, j) where 0 <= t < T, 1 <= i <= X, 1 <= j <= Y
  <- [old @ u : t, i, j] else 0, [correction : t, i, j] -> [u : t+1, i, j]
  { u = old + correction; }

stop T <- [largest : T] else 0, [scale] else 0
  {
    if (!std::isfinite(largest)) throw std::domain_error("the residual is not finite");
    return largest <= tolerance * scale;
  }
