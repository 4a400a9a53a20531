param N;
[int y : i];
env <- [y : 0..<N];
(fill : i) where 0 <= i < M -> [y : i] { y = 1; }
