// A torus that stops: its seam is copied, and chains of phases put off the rows beside it.
// verify: N=61 T=1000 --plan plain --jitter 3 --threads 3 --in start=random
// verify: N=300 T=1000 --plan plain --in start=random
// verify: N=2 T=1000 --in start=random
// verify: N=23 T=1000 --ranks 2 --in start=random
param N, T;
require N >= 2;
[uint32_t u : t, y wrap 0..<N, x wrap 0..<N];

env -> [start @ u : 0, 0..<N, 0..<N];
env <- [end @ u : T, 0..<N, 0..<N];

(mix : t, y, x) where 1 <= t <= T, 0 <= y < N, 0 <= x < N
  <- [column @ u : t-1, y-2..y+1, x], [corner @ u : t-1, y+1, x-1] -> [u : t, y, x]
  { u = column(y-2) + 3 * column(y) + 5 * column(y+1) + 7 * corner + 1; }

stop T where T % 4 == 0 <- [u : T, -1, 0] { return T > 4 && (u % 2 == 0 || T > 12); }
