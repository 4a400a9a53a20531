param N, M;
[int x : i];
[int y : i];
[int z : i];
env -> [first @ y : 0];
env <- [x : 0..<N] else 0, [y : 0], [z : 0] else 0;
(rows : i, j) where 0 <= i < N, 0 <= j < M -> [x : i] { x = 1; }
(late) where N > 1000 -> [y : 1001 - N] { y = 1; }
(mirror : i) where 0 <= i < N -> [a @ z : i], [b @ z : 2*N - 2 - i] { a = b = 1; }
//| double_write.cnc:7:47: error: [x : 0] is written by both (rows : 0, 0) and (rows : 0, 1) when N = 1, M = 2 [double-write]
//|     7 | (rows : i, j) where 0 <= i < N, 0 <= j < M -> [x : i] { x = 1; }
//|       |                                               ^~~~~~~
//|       = help: give [x] an index that tells them apart, or declare it with 'reduce'
//| double_write.cnc:8:26: error: [y : 0] is written by both the input 'first' and (late) when N = 1001, M = 0 [double-write]
//|     8 | (late) where N > 1000 -> [y : 1001 - N] { y = 1; }
//|       |                          ^~~~~~~~~~~~~~
//| double_write.cnc:5:8: note: the other write is here
//|     5 | env -> [first @ y : 0];
//|       |        ^~~~~~~~~~~~~~~
//| double_write.cnc:9:47: error: [z : 0] is written by both (mirror : 0) and (mirror : 0) when N = 1, M = 0 [double-write]
//|     9 | (mirror : i) where 0 <= i < N -> [a @ z : i], [b @ z : 2*N - 2 - i] { a = b = 1; }
//|       |                                               ^~~~~~~~~~~~~~~~~~~~~
//| double_write.cnc:9:34: note: the other write is here
//|     9 | (mirror : i) where 0 <= i < N -> [a @ z : i], [b @ z : 2*N - 2 - i] { a = b = 1; }
//|       |                                  ^~~~~~~~~~~
