// A^T (A x), as two chains that cross.
param M, N;
[double a : i, j];
[double x : j];
[double ax : i, j];
[double y : i, j];

env -> [A @ a : 0..<M, 0..<N], [x : 0..<N];
env <- [y : M-1, 0..<N] else 0;

<entry : i, j> where 0 <= i < M, 0 <= j < N;
<entry> :: (along), (across);

(along : i, j) <- [a : i, j], [x : j], [sum @ ax : i, j-1] else 0 -> [ax : i, j] { ax = sum + a * x; }
(across : i, j) <- [a : i, j], [ax : i, N-1], [sum @ y : i-1, j] else 0 -> [y : i, j] { y = sum + a * ax; }
