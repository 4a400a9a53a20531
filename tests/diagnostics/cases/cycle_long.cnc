// The cycle goes all round the ring.
param N;
require N >= 12;
[int x : i];
env <- [x : 0..<N];
(pass : i) where 0 <= i < N <- [left @ x : i-1] else [x : N-1] -> [x : i] { x = left; }
//| cycle_long.cnc:6:32: error: (pass : 0) depends on itself when N = 12 [cycle]
//|     6 | (pass : i) where 0 <= i < N <- [left @ x : i-1] else [x : N-1] -> [x : i] { x = left; }
//|       |                                ^~~~~~~~~~~~~~~~
//|       = help: (pass : 0) waits for (pass : 11), which waits for (pass : 10), which waits for (pass : 9), which waits for (pass : 8), which waits for (pass : 7), which waits for (pass : 6), which waits for (pass : 5), which, through 4 more, waits for (pass : 0)
