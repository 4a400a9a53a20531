// Chains of phases with seams: borders that wrap round, a lagging second step, and a maximum in every round.
// verify: N=61 T=9 --plan plain --jitter 3 --threads 3 --in start=random
// verify: N=40 T=14 --plan plain --jitter 5 --threads 2 --in start=random
// verify: N=300 T=12 --plan plain --in start=random
// verify: N=23 T=4 --plan plain --ranks 2 --in start=random
param N, T;
require N >= 3;
[long u : t, y, x];
[long g : t, y, x];
[long most : t] reduce max;

env -> [start @ u : 0, 0..<N, 0..<N];
env <- [end @ u : T, 0..<N, 0..<N], [most : 1..T];

(mix : t, y, x) where 0 <= t < T, 0 <= y < N, 0 <= x < N
  <- [near @ u : t, y..y+2, x-1..x] else 7 -> [g : t, y, x]
  { g = (near(y, x) % 1000 + 3 * (near(y+2, x-1) % 1000)) % 1009; }

(wrap : t, y, x) where 0 <= t < T, y == -1 or y == N, 0 <= x < N
  <- [far @ g : t, N-1, x] if y < 0 else [g : t, 0, x] -> [g : t, y, x] { g = far; }

(spread : t, y, x) where 0 <= t < T, 0 <= y < N, 0 <= x < N
  <- [column @ g : t, y-1..y+1, x] -> [u : t+1, y, x], [most : t+1]
  { u = column(y-1) + 2 * column(y) + 5 * column(y+1); most = u; }
