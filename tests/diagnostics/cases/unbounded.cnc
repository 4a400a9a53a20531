param N;
[int x : i, j];
[int y : i];
env <- [x : 0, 0..9], [y : 0];
(up : i, j) where 0 <= i < N, j > i -> [x : i, j] { x = 1; }
(down : i) where i < N -> [y : i] { y = 1; }
//| unbounded.cnc:5:1: error: (up) has no end of instances: 'j' has no upper bound [unbounded-domain]
//|     5 | (up : i, j) where 0 <= i < N, j > i -> [x : i, j] { x = 1; }
//|       | ^~~~~~~~~~~
//|       = help: add a condition such as j < N
//| unbounded.cnc:6:1: error: (down) has no end of instances: 'i' has no lower bound [unbounded-domain]
//|     6 | (down : i) where i < N -> [y : i] { y = 1; }
//|       | ^~~~~~~~~~
//|       = help: add a condition such as 0 <= i
