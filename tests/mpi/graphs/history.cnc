// The way back reads every value of the way there, so no tile size can spare [trail].
param T, N;
[uint64_t trail : t, i];
[uint64_t back : t, i];
env -> [first @ trail : 0, 0..<N];
env <- [last @ back : T, 0..<N];

(go : t, i) where 1 <= t <= T, 0 <= i < N
  <- [old @ trail : t-1, i] -> [trail : t, i]
  { trail = 3 * old + i; }

(undo : t, i) where 0 <= t <= T, 0 <= i < N
  <- [old @ back : t-1, i] else 0, [trail : T-t, i], [far @ trail : T, N-1-i] -> [back : t, i]
  { back = old + (trail ^ far); }
