param N, T;
const LIMIT = 5;
[double x : t];
env <- [x : T];
(decay : t) where 0 <= t <= T <- [old @ x : t-1] else 1 -> [x : t] { x = old / 2; }
stop LIMIT where x > 0 <- [x : T] { return x < 0.5; }
stop T <- [x : T] { return x < 0.5; }
//| stop_statements.cnc:6:6: error: 'LIMIT' is not a size that a run sets [bad-stop]
//|     6 | stop LIMIT where x > 0 <- [x : T] { return x < 0.5; }
//|       |      ^~~~~
//|       = help: declare the limit as one: param T = 100000;
//| stop_statements.cnc:6:18: error: 'x' is data, and a condition cannot depend on data [data-dependent]
//|     6 | stop LIMIT where x > 0 <- [x : T] { return x < 0.5; }
//|       |                  ^
//|       = help: run the step for every tag, and test 'x' in the body: { if (x ...) ... else ... }
//| stop_statements.cnc:7:1: error: a file has at most one 'stop' [bad-stop]
//|     7 | stop T <- [x : T] { return x < 0.5; }
//|       | ^~~~~~
//|       = help: join the tests with ||, or move the inner loop to a file of its own and 'use' it
//| stop_statements.cnc:6:1: note: this is the first
//|     6 | stop LIMIT where x > 0 <- [x : T] { return x < 0.5; }
//|       | ^~~~~~~~~~
