// Relaxation on a chessboard: the red cells, then the black ones from the new reds.
param N, T;
[double u : t, i, j];

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N];

<cell : t, i, j> where 1 <= t <= T, 0 <= i < N, 0 <= j < N;
<cell> :: (red), (black);

(red : t, i, j) where (i + j) % 2 == 0
  <- [n @ u : t-1, i-1, j] else 1, [s @ u : t-1, i+1, j] else 1,
     [w @ u : t-1, i, j-1] else 1, [e @ u : t-1, i, j+1] else 1
  -> [next @ u : t, i, j]
  { next = 0.25 * (n + s + w + e); }

(black : t, i, j) where (i + j) % 2 == 1
  <- [n @ u : t, i-1, j] else 1, [s @ u : t, i+1, j] else 1, [w @ u : t, i, j-1] else 1, [e @ u : t, i, j+1] else 1
  -> [next @ u : t, i, j]
  { next = 0.25 * (n + s + w + e); }
