param N;
param double scale;
[double x : i];
[double y : i];

env -> [x : 0..<N];
env <- [y : 0..<N];

(multiply : i) where 0 <= i < N <- [x : i] -> [y : i] { y = scale * x; }
