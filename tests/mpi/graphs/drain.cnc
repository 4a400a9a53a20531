// Adds each cell's right neighbour to it, until the first cell passes a level.
param N, T = 1000000000, LEVEL;
require N >= 1;
[uint64_t u : t, i];
env -> [start @ u : 0, 0..<N];
env <- [end @ u : T, 0..<N], [history @ side : 0..1, 0..T];
[uint64_t side : which, t];

(add : t, i) where 1 <= t <= T, 0 <= i < N <- [near @ u : t-1, i..i+1] else 0 -> [u : t, i] { u = near(i) + near(i+1); }
(note : t) where 0 <= t <= T <- [first @ u : t, 0], [last @ u : t, N-1] -> [side : 0..1, t] { side(0) = first; side(1) = last; }

stop T <- [u : T, 0] { return u >= uint64_t(LEVEL); }
