// No tile, one, two, and tiles that the domain cuts short; also more ranks than tiles.
// verify: N=0 T=0 --in start=random
// verify: N=1 T=1 --in start=random --ranks 3 --tile 4
// verify: N=5 T=0 --in start=random --ranks 2 --tile 4
// verify: N=7 T=2 --in start=random --tile 100
// verify: N=7 T=2 --in start=random --tile 8 --ranks 2
// verify: N=37 T=11 --in start=random --tile 5x7 --threads 3
param N, T;
[uint64_t u : t, i];
env -> [start @ u : 0, 0..<N];
env <- [end @ u : T, 0..<N];
(mix : t, i) where 1 <= t <= T, 0 <= i < N
  <- [w @ u : t-1, i-1..i+1] else 3 -> [next @ u : t, i]
  { next = 3 * w(i-1) + 5 * w(i) + 7 * w(i+1) + i; }
