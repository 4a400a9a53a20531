// A plucked string of few points, heard at its middle for a long time.
param N, T;
require N >= 1;
[double y : t, i];
[double sound : t];

env -> [pluck @ y : 0, 0..<N];
env <- [shape @ y : T, 0..<N], [sound : 1..T];

(swing : t, i) where 1 <= t <= T, 0 <= i < N
  <- [now @ y : t-1, i-1..i+1] else 0, [before @ y : t-2, i] else [y : 0, i]
  -> [y : t, i]
  { y = 2 * now(i) - before + 0.81 * (now(i-1) - 2 * now(i) + now(i+1)); }

(listen : t) where 1 <= t <= T <- [y : t, N/2] -> [sound : t] { sound = y; }
