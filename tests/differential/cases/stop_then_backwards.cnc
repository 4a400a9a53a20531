// A second loop runs backwards from the round at which the first stopped, and reads all of its rounds.
// verify: N=9 T=1000000000 END=21 --in start=random
// verify: N=7 T=5 END=21 --in start=random
// verify: N=11 T=1000 END=40 --ranks 3 --tile 3 --in start=random
// verify: N=4 T=0 END=0 --in start=random
param N, T, END;
[uint32_t u : t, i];
[uint32_t back : t, i];
[uint32_t peak : i] reduce max;
[uint32_t total] reduce +;
[long clock : t];

env -> [start @ u : -1..0, 0..<N];
env <- [gradient @ back : 0, 0..<N] else 3, [peak : 0..<N] else 0, [total] else 0, [movie @ u : 1..T by 3, 0..<N by 2];

(wave : t, i) where 1 <= t <= T, 0 <= i < N
  <- [old @ u : t-2, i], [near @ u : t-1, i-1..i+1] else 1, [first @ u : 0, i] -> [u : t, i], [peak : i], [total]
  { peak = total = u = 3 * near(i-1) + 5 * near(i+1) - old + first; }

(tick : t) where 0 <= t <= T <- [old @ clock : t-1] else -1 -> [clock : t] { clock = old + 1; }

(adjoin : t, i) where 0 <= t < T, 0 <= i < N
  <- [later @ back : t+1, i] else { T }, [u : t+1, i] -> [back : t, i] { back = 7 * later + u; }

stop T where T % 2 == 1 <- [clock : T] { return clock >= END; }
