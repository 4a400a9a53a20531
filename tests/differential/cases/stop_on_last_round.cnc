// The test reads what is measured only in the last round, and looks for a round that is not there yet.
// verify: N=6 T=1000000 --in start=random
// verify: N=6 T=4 --ranks 2 --in start=random
param N, T;
require T % 2 == 0;
[uint32_t u : t, i];
[uint32_t sum : t] reduce +;
[uint32_t first : t];

env -> [start @ u : 0, 0..<N];
env <- [end @ u : T, 0..<N], [sum : 0..T] else 9;

(mix : t, i) where 1 <= t <= T, 0 <= i < N <- [near @ u : t-1, i..i+1] else 1 -> [u : t, i]
  { u = 3 * near(i) + near(i+1) + t; }

(add : i) where 0 <= i < N <- [u : T, i] -> [sum : T] { sum = u % 8; }
(pick : t) where t == T <- [u : t, 0] else 0 -> [first : t] { first = u; }

stop T <- [sum : T] else 0, [first : T], [next @ u : T+1, 0] else 77 { return T > 8 && next == 77 && (sum + first + T) % 3 == 0; }
