// Two half steps a round, between two arrays whose ends never change.
param N, T;
require N >= 2;
[double a : t, i];
[double b : t, i];

env -> [A @ a : 0, 0..<N], [B @ b : 0, 0..<N];
env <- [result @ a : T, 1..<N-1];

<inner : t, i> where 1 <= t <= T, 0 < i < N-1;
<inner> :: (there), (back);

(there : t, i)
  <- [l @ a : t-1, i-1] else [a : 0, 0], [c @ a : t-1, i], [r @ a : t-1, i+1] else [a : 0, N-1]
  -> [mean @ b : t, i]
  { mean = (l + c + r) / 3; }

(back : t, i)
  <- [l @ b : t, i-1] else [b : 0, 0], [c @ b : t, i], [r @ b : t, i+1] else [b : 0, N-1]
  -> [mean @ a : t, i]
  { mean = (l + c + r) / 3; }
