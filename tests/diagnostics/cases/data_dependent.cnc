param N;
param double tol;
[int col : i]; [double x : i]; [double y : i]; [int count]; [int bins : i];
env -> [col : 0..<N], [n @ count], [x : 0..<n];
require count > 0;
(gather : i) where 0 <= i < N <- [c @ col : i], [x : c] -> [y : i] { y = x; }
(again : i) where 0 <= i < N, old > tol, tol < old <- [old @ x : i] -> [y : N + i] { y = old; }
(sort : i) where 0 <= i < N <- [c @ col : i], [left @ col : i-1] else c -> [bins : c] if 0.5 < left { bins = 1; }
(other : i) where 0 <= i < N <- [x : c] -> [y : -1 - i] { y = x; }
coarse (gather : lo..<hi) where block > 0 <- [block @ x : lo..<hi] -> [y : lo..<hi] { y(lo) = 0; }
(a : i) where 0 <= i < N <- [x : col[i]] -> [y : i] { y = x; }
(b : i) where 0 <= i < N <- [x : [col : i]] -> [y : i] { y = x; }
(d : i) where 0 <= i < N <- [w @ col : 0..<N], [x : w(i)] -> [y : i] { y = x; }
//| data_dependent.cnc:4:45: error: 'n' is data, and an index cannot depend on data [data-dependent]
//|     4 | env -> [col : 0..<N], [n @ count], [x : 0..<n];
//|       |                                             ^
//|       = help: use a size, which is set when the graph is run: param N;
//| data_dependent.cnc:5:9: error: 'count' is data, and a condition cannot depend on data [data-dependent]
//|     5 | require count > 0;
//|       |         ^~~~~
//|       = help: use a size, which is set when the graph is run: param N;
//| data_dependent.cnc:6:54: error: 'c' is data, and an index cannot depend on data [data-dependent]
//|     6 | (gather : i) where 0 <= i < N <- [c @ col : i], [x : c] -> [y : i] { y = x; }
//|       |                                                      ^
//|       = help: give the range that 'c' can lie in, as in [x : 0..<N], and index it in the body: x(c)
//| data_dependent.cnc:7:31: error: 'old' is data, and a condition cannot depend on data [data-dependent]
//|     7 | (again : i) where 0 <= i < N, old > tol, tol < old <- [old @ x : i] -> [y : N + i] { y = old; }
//|       |                               ^~~
//|       = help: run the step for every tag, and test 'old' in the body: { if (old ...) ... else ... }
//| data_dependent.cnc:7:48: error: 'old' is data, and a condition cannot depend on data [data-dependent]
//|     7 | (again : i) where 0 <= i < N, old > tol, tol < old <- [old @ x : i] -> [y : N + i] { y = old; }
//|       |                                                ^~~
//|       = help: run the step for every tag, and test 'old' in the body: { if (old ...) ... else ... }
//| data_dependent.cnc:8:71: error: 'c' is data, and a fallback value cannot depend on data [data-dependent]
//|     8 | (sort : i) where 0 <= i < N <- [c @ col : i], [left @ col : i-1] else c -> [bins : c] if 0.5 < left { bins = 1; }
//|       |                                                                       ^
//|       = help: fall back to the item itself: else [item : ...]
//| data_dependent.cnc:8:84: error: 'c' is data, and an index cannot depend on data [data-dependent]
//|     8 | (sort : i) where 0 <= i < N <- [c @ col : i], [left @ col : i-1] else c -> [bins : c] if 0.5 < left { bins = 1; }
//|       |                                                                                    ^
//|       = help: give the range that 'c' can lie in, as in [bins : 0..<N], and index it in the body: bins(c)
//| data_dependent.cnc:8:96: error: 'left' is data, and a condition cannot depend on data [data-dependent]
//|     8 | (sort : i) where 0 <= i < N <- [c @ col : i], [left @ col : i-1] else c -> [bins : c] if 0.5 < left { bins = 1; }
//|       |                                                                                                ^~~~
//|       = help: run the step for every tag, and test 'left' in the body: { if (left ...) ... else ... }
//| data_dependent.cnc:9:38: error: there is no parameter or constant named 'c' [undefined-name]
//|     9 | (other : i) where 0 <= i < N <- [x : c] -> [y : -1 - i] { y = x; }
//|       |                                      ^
//| data_dependent.cnc:10:33: error: 'block' is data, and a condition cannot depend on data [data-dependent]
//|    10 | coarse (gather : lo..<hi) where block > 0 <- [block @ x : lo..<hi] -> [y : lo..<hi] { y(lo) = 0; }
//|       |                                 ^~~~~
//|       = help: run the step for every tag, and test 'block' in the body: { if (block ...) ... else ... }
//| data_dependent.cnc:11:37: error: expected '..<', '..', ',' or ']', found '[' [syntax]
//|    11 | (a : i) where 0 <= i < N <- [x : col[i]] -> [y : i] { y = x; }
//|       |                                     ^
//|       = help: indices and conditions cannot depend on data: read a range, and choose in the body
//| data_dependent.cnc:12:34: error: expected an expression, found '[' [syntax]
//|    12 | (b : i) where 0 <= i < N <- [x : [col : i]] -> [y : i] { y = x; }
//|       |                                  ^
//|       = help: indices and conditions cannot depend on data: read a range, and choose in the body
//| data_dependent.cnc:13:54: error: expected '..<', '..', ',' or ']', found '(' [syntax]
//|    13 | (d : i) where 0 <= i < N <- [w @ col : 0..<N], [x : w(i)] -> [y : i] { y = x; }
//|       |                                                      ^
//|       = help: the only functions are min and max, and indices and conditions cannot depend on data: read a range, and choose in the body
