// It lacks a fallback, which the tests type in. Text that is not ASCII comes before the names that they look at.
param N, T;
[double u : t, i];
env -> [start @ u : 0, 0..<N];
env <- [finish @ u : T, 0..<N];

(relax : t, i) where 1 <= t <= T, 0 <= i < N
  <- [here @ u : t-1, i], /* é€😀 */ [west @ u : t-1, i-1]
  -> [next @ u : t, i]
  { /* 😀 */ next = (here + west) / 2; }
