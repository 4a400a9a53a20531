param N;
[int x : i];
[int spare : i];
[int side : i];
env <- [x : 0..<N];
(fill : i) where 0 <= i < N -> [x : i] { /* x = 1; */ }
(count : i) where 0 <= i < N <- [before @ side : i-1] else 0 -> [side : i] { side = before + 1; }
//| warnings.cnc:3:6: warning: nothing reads [spare] [unused-item]
//|     3 | [int spare : i];
//|       |      ^~~~~
//| warnings.cnc:6:32: warning: the body of (fill) never mentions 'x' [unassigned-write]
//|     6 | (fill : i) where 0 <= i < N -> [x : i] { /* x = 1; */ }
//|       |                                ^~~~~~~
//|       = help: assign it: x = ...;
//| warnings.cnc:7:1: warning: nothing uses what (count) writes [unused-step]
//|     7 | (count : i) where 0 <= i < N <- [before @ side : i-1] else 0 -> [side : i] { side = before + 1; }
//|       | ^~~~~~~~~~~
//|       = help: to see it, make it an output: env <- [side ...];
