// The pressure that cancels each cell's outflow in a closed box, by conjugate gradients from a guess. cavity.cnc uses it.
// Nothing flows through a wall, so the pressure beyond it is that of the cell beside it: the border is clamped.
param N, T = 10000;
param double tolerance = 1e-7;  // For the root mean square of the outflow that is left.
require N >= 1;

[double outflow : y, x];
[double p : t, y clamp 0..<N, x clamp 0..<N];
[double r : t, y, x];                          // The residual.
[double d : t, y clamp 0..<N, x clamp 0..<N];  // The direction of the next move.
[double ad : t, y, x];
[double rr : t] reduce +;
[double dad : t] reduce +;

env -> [outflow : 0..<N, 0..<N], [guess @ p : 0, 0..<N, 0..<N];
env <- [pressure @ p : T, 0..<N, 0..<N];

<cell : t, y, x> where 0 <= t < T, 0 <= y < N, 0 <= x < N;
<cell> :: (aim), (apply), (move);

(start : y, x) where 0 <= y < N, 0 <= x < N
  <- [outflow : y, x], [row @ p : 0, y, x-1..x+1], [column @ p : 0, y-1..y+1, x] -> [r : 0, y, x], [rr : 0]
  { r = row(x-1) + row(x+1) + column(y-1) + column(y+1) - 4 * row(x) - outflow; rr = r * r; }

(aim : t, y, x)
  <- [r : t, y, x], [rr : t], [old_rr @ rr : t-1] else 1, [old @ d : t-1, y, x] else 0 -> [d : t, y, x]
  { d = r + rr / old_rr * old; }

(apply : t, y, x)
  <- [row @ d : t, y, x-1..x+1], [column @ d : t, y-1..y+1, x] -> [ad : t, y, x], [dad : t]
  { ad = 4 * row(x) - row(x-1) - row(x+1) - column(y-1) - column(y+1); dad = row(x) * ad; }

(move : t, y, x)
  <- [old_rr @ rr : t], [dad : t], [d : t, y, x], [ad : t, y, x], [old_p @ p : t, y, x], [old_r @ r : t, y, x]
  -> [p : t+1, y, x], [r : t+1, y, x], [rr : t+1]
  { p = old_p + old_rr / dad * d; r = old_r - old_rr / dad * ad; rr = r * r; }

stop T where T % 5 == 0 <- [rr : T] { return !(rr > tolerance * tolerance * N * N); }
