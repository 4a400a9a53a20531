param N, T;
let HALF = T / 2;
let double dt = { 1.0 / HALF };
require { T < 100 } "too long";
[double force : t];
[double x : t];
[double smooth : t];
env -> [force : 0..T];
env <- [x : T];
(move : t) where 0 <= t <= T <- [force : t] -> [x : t] { x = force * dt; }
(average : t) where 0 <= t <= T <- [x : t..t+1] else 0 -> [smooth : t] { smooth = x(t) + x(t+1); }
stop T <- [smooth : T] { return smooth > 1; }
//| stop_sees_its_size.cnc:3:18: error: this 'let' depends on T, which is not known before the run [bad-stop]
//|     3 | let double dt = { 1.0 / HALF };
//|       |                  ^~~~~~~~~~~~
//| stop_sees_its_size.cnc:12:1: note: this chooses it
//|    12 | stop T <- [smooth : T] { return smooth > 1; }
//|       | ^~~~~~
//| stop_sees_its_size.cnc:4:10: error: this 'require' depends on T, which is not known before the run [bad-stop]
//|     4 | require { T < 100 } "too long";
//|       |          ^~~~~~~~~
//| stop_sees_its_size.cnc:12:1: note: this chooses it
//|    12 | stop T <- [smooth : T] { return smooth > 1; }
//|       | ^~~~~~
//| stop_sees_its_size.cnc:8:8: error: the input 'force' depends on T, which is not known before the run [bad-stop]
//|     8 | env -> [force : 0..T];
//|       |        ^~~~~~~~~~~~~~
//| stop_sees_its_size.cnc:12:1: note: this chooses it
//|    12 | stop T <- [smooth : T] { return smooth > 1; }
//|       | ^~~~~~
//| stop_sees_its_size.cnc:12:1: error: what this test reads depends on T, which it is to choose [bad-stop]
//|    12 | stop T <- [smooth : T] { return smooth > 1; }
//|       | ^~~~~~
//|       = help: it gets there by T -> (average) -> stop
//| stop_sees_its_size.cnc:11:36: note: what (average : 0) reads of [x] when N = 0, T = 0 is not the same for another T
//|    11 | (average : t) where 0 <= t <= T <- [x : t..t+1] else 0 -> [smooth : t] { smooth = x(t) + x(t+1); }
//|       |                                    ^~~~~~~~~~~~
