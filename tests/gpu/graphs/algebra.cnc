// The Cholesky factor of A A' + N I, by the library's BLAS tiles.
param N;
[double a : i, j];
[double mirrored : i, j];
[double product : i, j];
[double definite : i, j];
[double l : i, j];

env -> [A @ a : 0..<N, 0..<N];
env <- [L @ l : 0..<N, 0..<N];

<cell : i, j> where 0 <= i < N, 0 <= j < N;
<cell> :: (mirror), (shift);

(mirror : i, j) <- [x @ a : j, i] -> [y @ mirrored : i, j] { y = x; }

use square = "linalg/gemm_blas.cnc" (A = [a : 0..<N, 0..<N], B = [mirrored : 0..<N, 0..<N],
                                     C = [product : 0..<N, 0..<N]);

(shift : i, j) <- [x @ product : i, j] -> [y @ definite : i, j] { y = i == j ? x + N : x; }

use factor = "linalg/cholesky_blas.cnc" (A = [definite : 0..<N, 0..<N], L = [l : 0..<N, 0..<N]);
