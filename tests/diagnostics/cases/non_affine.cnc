param N;
[int x : i];
(fill : i, j) where 0 <= i < N, 0 <= j < 10 / N
  <- [left @ x : (i-1) % N]
  -> [x : 1 + i*N + j] { x = left; }
//| non_affine.cnc:3:47: error: the right side of '/' must be a constant [non-affine]
//|     3 | (fill : i, j) where 0 <= i < N, 0 <= j < 10 / N
//|       |                                               ^
//| non_affine.cnc:4:26: error: the right side of '%' must be a constant [non-affine]
//|     4 |   <- [left @ x : (i-1) % N]
//|       |                          ^
//|       = help: to wrap around, give the item a border: [double u : i wrap 0..<N];
//| non_affine.cnc:5:15: error: one side of '*' must be a constant [non-affine]
//|     5 |   -> [x : 1 + i*N + j] { x = left; }
//|       |               ^~~
//|       = help: give the item one index for each dimension, or make one side a 'const'
