param N;
[int x : i, j];
env <- [x : 0..<N];
<cell : i, j> where 0 <= i < min(N), 0 <= j < N;
<cell> :: (fill);
(fill : i) -> [x : i, 0] { x = 1; }
tile (fill) along i size 4, 4;
//| arity.cnc:3:8: error: [x] has 2 indices, but this gives 1 [arity]
//|     3 | env <- [x : 0..<N];
//|       |        ^~~~~~~~~~~
//| arity.cnc:2:6: note: it is declared here
//|     2 | [int x : i, j];
//|       |      ^
//| arity.cnc:4:30: error: min and max take two or more values [arity]
//|     4 | <cell : i, j> where 0 <= i < min(N), 0 <= j < N;
//|       |                              ^~~~~~
//| arity.cnc:6:1: error: (fill) has 1 tag variable, but <cell> has 2 [arity]
//|     6 | (fill : i) -> [x : i, 0] { x = 1; }
//|       | ^~~~~~~~~~
//| arity.cnc:4:2: note: it is declared here
//|     4 | <cell : i, j> where 0 <= i < min(N), 0 <= j < N;
//|       |  ^~~~
//| arity.cnc:7:1: error: this has 1 axis but 2 sizes [arity]
//|     7 | tile (fill) along i size 4, 4;
//|       | ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
