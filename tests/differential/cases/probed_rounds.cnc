// A source and a probe that join a loop, and slices that outlast their round.
// verify: N=50 T=9 --plan plain --jitter 2 --threads 2 --in start=random
// verify: N=50 T=0 --plan plain --in start=random
// verify: N=9 T=1 --plan plain --in start=random
// verify: N=20 T=7 --plan plain --tile 3 --ranks 2 --in start=random
param N, T;
require N >= 1;
[long u : t, i];
[long push : t, i];
[long heard : t];

env -> [start @ u : 0, 0..<N];
env <- [middle @ u : T/2, 0..<N], [end @ u : T, 0..<N], [heard : 1..T];

(source : t, i) where 1 <= t <= T, 0 <= i < N -> [push : t, i] { push = t * i % 5; }

(advance : t, i) where 1 <= t <= T, 0 <= i < N
  <- [near @ u : t-1, i-1..i+1] else 1, [first @ u : 0, i], [push : t, i] -> [u : t, i]
  { u = (near(i-1) % 100 + 2 * (near(i+1) % 100) + first % 100 + push) % 1009; }

(probe : t) where 1 <= t <= T <- [u : t, N/2] -> [heard : t] { heard = u; }
