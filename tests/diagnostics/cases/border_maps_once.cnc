param N;
[double x : i mirror 0..<N];
[double y : i];
env -> [x : 0..<N];
env <- [y : 0..<N];
(shift : i) where 0 <= i < N <- [x : i-2..i] -> [y : i] { y = x(i-2); }
