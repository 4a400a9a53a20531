param N;
[int a : i];
[int b : i];
env -> [a : 0..<N];
env <- [b : 0..N];
use moved = "used/shift.cnc" (x = [a : 0..N], y = [b : 0..N], OFFSET = 1);
//| use_missing_input.cnc:6:35: error: nothing produces [a : 0], which (moved.x : 0) reads when N = 0 [missing-producer]
//|     6 | use moved = "used/shift.cnc" (x = [a : 0..N], y = [b : 0..N], OFFSET = 1);
//|       |                                   ^~~~~~~~~~
