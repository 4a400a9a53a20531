param N, T;
[double u : t, i];
[double lost : i];
env -> [initial @ u : 0, 0..<N];
env <- [result @ u : T, 0..N];
(relax : t, i) where 1 <= t <= T, 0 <= i < N
  <- [w @ u : t-1, i-1],
     [e @ u : t-1, i+2] if i < N-1 else 0,
     [far @ u : t-1, i+5] else [u : t-1, 3],
     [near @ u : t-1, i..i+1],
     [a @ lost : i], [b @ lost : i+1]
  -> [next @ u : t, i] { next = w; }
//| missing_producer.cnc:5:8: error: nothing produces [u : 0, 0], which the output 'result' holds when N = 0, T = 0 [missing-producer]
//|     5 | env <- [result @ u : T, 0..N];
//|       |        ^~~~~~~~~~~~~~~~~~~~~~
//|       = help: add 'else 0' to fill such cells, or 'require' sizes that have none
//| missing_producer.cnc:7:6: error: nothing produces [u : 0, -1], which (relax : 1, 0) reads when N = 1, T = 1 [missing-producer]
//|     7 |   <- [w @ u : t-1, i-1],
//|       |      ^~~~~~~~~~~~~~~~~~
//|       = help: give the border a value: [w @ u : t-1, i-1] else 0
//| missing_producer.cnc:8:6: error: nothing produces [u : 0, 2], which (relax : 1, 0) reads when N = 2, T = 1 [missing-producer]
//|     8 |      [e @ u : t-1, i+2] if i < N-1 else 0,
//|       |      ^~~~~~~~~~~~~~~~~~
//|       = help: with 'if', the item must exist wherever the condition holds
//| missing_producer.cnc:9:32: error: nothing produces [u : 0, 3], which (relax : 1, 0) reads when N = 1, T = 1 [missing-producer]
//|     9 |      [far @ u : t-1, i+5] else [u : t-1, 3],
//|       |                                ^~~~~~~~~~~~
//|       = help: give the border a value: [u : t-1, 3] else 0
//| missing_producer.cnc:10:6: error: nothing produces [u : 0, 1], which (relax : 1, 0) reads when N = 1, T = 1 [missing-producer]
//|    10 |      [near @ u : t-1, i..i+1],
//|       |      ^~~~~~~~~~~~~~~~~~~~~~~~
//|       = help: give the border a value: [near @ u : t-1, i..i+1] else 0
//| missing_producer.cnc:11:6: error: nothing produces [lost : 0], which (relax : 1, 0) reads when N = 1, T = 1 [missing-producer]
//|    11 |      [a @ lost : i], [b @ lost : i+1]
//|       |      ^~~~~~~~~~~~~~
//|       = help: no step writes [lost], and no 'env ->' gives it
