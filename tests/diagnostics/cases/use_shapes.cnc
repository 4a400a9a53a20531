param N, M;
[int a : i];
[int b : i];
env -> [a : 0..<N];
env <- [b : 0..<M];
use moved = "used/shift.cnc" (x = [a : 0..<N], y = [b : 0..<M], OFFSET = 1);
//| use_shapes.cnc:6:52: error: axis 1 of the port 'y' has length N, but this range has M; they differ when N = 0, M = 1 [port-mismatch]
//|     6 | use moved = "used/shift.cnc" (x = [a : 0..<N], y = [b : 0..<M], OFFSET = 1);
//|       |                                                    ^~~~~~~~~~~
