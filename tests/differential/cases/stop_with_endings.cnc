// Steps of the loop that do something more in its last round. Tests come at any round, and measures at every fifth.
// verify: N=8 T=1000000000 END=23 --in start=random
// verify: N=8 T=1000000000 END=10 --ranks 2 --in start=random
// verify: N=5 T=7 END=23 --in start=random
param N, T, END;
[uint32_t u : t, i];
[uint32_t most : t] reduce max;
[uint32_t twice : i];
[uint32_t backwards : k];

env -> [start @ u : 0, 0..<N];
env <- [twice : 0..<N] else 0, [most : 0..T] else 1, [backwards : 0..<T] else 2;

(mix : t, i) where 1 <= t <= T, 0 <= i < N
  <- [near @ u : t-1, i..i+1] else 1 -> [u : t, i], [twice : i] if t == T, [backwards : T-t] if i == 0
  { backwards = u = 3 * near(i) + near(i+1); twice = 2 * u; }

(measure : t, i) where 0 <= t <= T, t % 5 == 0 or t == T, 0 <= i < N <- [u : t, i] -> [most : t] { most = u; }

stop T <- [most : T] else 0 { return T >= END && most % 3 != 0; }
