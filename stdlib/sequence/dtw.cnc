// Dynamic time warping: the least sum of |a(i) - b(j)| along a monotone path that covers both series.
// A NaN in either series makes it NaN.
param N, M;
require N >= 1, M >= 1;
[double a : i];
[double b : j];
[double cost : i, j];

env -> [a : 0..<N], [b : 0..<M];
env <- [distance @ cost : N-1, M-1];

(warp : i, j) where 0 <= i < N, 0 <= j < M
  <- [x @ a : i], [y @ b : j],
     [up @ cost : i-1, j] else { HUGE_VAL }, [left @ cost : i, j-1] else { HUGE_VAL },
     [diagonal @ cost : i-1, j-1] else { i == 0 && j == 0 ? 0 : HUGE_VAL }
  -> [best @ cost : i, j]
  {
    // std::min keeps a NaN only in its first argument. One in `diagonal` has reached `up` too.
    best = std::abs(x - y) + (std::isnan(left) ? left : std::min(std::min(up, left), diagonal));
  }
