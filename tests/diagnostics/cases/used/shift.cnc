param N, OFFSET;
param int gain = 1;
[int x : i];
[int y : i];
env -> [x : 0..<N];
env <- [y : 0..<N];
(move : i) where 0 <= i < N <- [x : i+OFFSET] else 0 -> [y : i] { y = gain * x; }
