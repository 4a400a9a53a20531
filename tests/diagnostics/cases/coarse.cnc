param N;
[int x : i, j];
env <- [x : 0..<N, 0..<N];
(fill : i, j) where 0 <= i < N, 0 <= j < N -> [x : i, j] { x = 1; }
coarse (fill : i0..<i1) -> [x : i0..<i1, 0..<N] from [x : i0..<i1, 0] { x(i0, 0) = 1; }
//| coarse.cnc:5:1: error: this has 1 span, but (fill) has 2 tag variables [arity]
//|     5 | coarse (fill : i0..<i1) -> [x : i0..<i1, 0..<N] from [x : i0..<i1, 0] { x(i0, 0) = 1; }
//|       | ^~~~~~~~~~~~~~~~~~~~~~~
//| coarse.cnc:4:1: note: it is declared here
//|     4 | (fill : i, j) where 0 <= i < N, 0 <= j < N -> [x : i, j] { x = 1; }
//|       | ^~~~~~~~~~~~~
//| coarse.cnc:5:54: error: this has 1 range, but the block that starts from it has 2 [arity]
//|     5 | coarse (fill : i0..<i1) -> [x : i0..<i1, 0..<N] from [x : i0..<i1, 0] { x(i0, 0) = 1; }
//|       |                                                      ^~~~~~~~~~~~~~~~
