// A gather across ranks whose cells stay the same for some rounds, then move, and at last are everywhere.
// verify: N=400 T=9 --ranks 4 --place block --tile 50 --in start=random
// verify: N=900 T=8 --ranks 3 --place cyclic --tile 70 --threads 2 --jitter 1 --in start=random
// verify: N=50 T=9 --threads 2 --in start=random
param N, T;
require N >= 1;
[long u : t, i, part];

env -> [start @ u : 0, 0..<N, 0..1];
env <- [end @ u : T, 0..<N, 0..1];

(pull : t, i) where 1 <= t <= T, 0 <= i < N <- [old @ u : t-1, -1..N, 0..1] else 7 -> [u : t, i, 0..1]
  {
    const int64_t far = t <= 3 ? 1 : t <= 6 ? 3 * t : old(i, 0) * 31 + i * i;
    u(0) = (old(i - 1, 0) + 3 * old(i + 1, 1) + old((i + far) % N, t % 2)) % 1009;
    u(1) = old(i, 0);
  }
