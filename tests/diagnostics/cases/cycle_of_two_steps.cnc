// A cycle only where N passes 1000.
param N;
[int x : i];
[int y : i];
env <- [x : 0..<N];
(there : i) where 0 <= i < N <- [y : 1000] if i == 7 and N > 1000 else 0 -> [x : i] { x = y; }
(back : i) where 0 <= i < N <- [x : i - 993] else 0 -> [y : i] { y = x; }
//| cycle_of_two_steps.cnc:6:33: error: (there : 7) depends on itself when N = 1001 [cycle]
//|     6 | (there : i) where 0 <= i < N <- [y : 1000] if i == 7 and N > 1000 else 0 -> [x : i] { x = y; }
//|       |                                 ^~~~~~~~~~
//|       = help: (there : 7) waits for (back : 1000), which waits for (there : 7)
