// x + A y + A^T y. The input x is one more writer of the reduction.
param N;
[int64_t a : i, j];
[int64_t y : j];
[int64_t x : i] reduce +;

env -> [A @ a : 0..<N, 0..<N], [y : 0..<N], [x : 0..<N];
env <- [sum @ x : 0..<N];

<entry : i, j> where 0 <= i < N, 0 <= j < N;
<entry> :: (straight), (transposed);

(straight : i, j) <- [a : i, j], [y : j] -> [x : i] { x = a * y; }
(transposed : i, j) <- [a : j, i], [y : j] -> [x : i] { x = a * y; }
