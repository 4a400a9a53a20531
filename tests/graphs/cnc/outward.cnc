// Each row grows from its middle to both ends, so no one affine order runs the whole step.
param N, T;
[uint32_t v : t, i];

env -> [initial @ v : 0, -N..N];
env <- [result @ v : T, -N..N];

(grow : t, i) where 1 <= t <= T, -N <= i <= N
  <- [old @ v : t-1, i], [inner @ v : t, i-1] if i > 0 else [v : t, i+1] if i < 0 else 7
  -> [next @ v : t, i]
  { next = 3 * inner + old; }
