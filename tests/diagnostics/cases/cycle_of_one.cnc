// The shortest cycle.
[int x];
env <- [x];
(same) <- [old @ x] -> [x] { x = old; }
//| cycle_of_one.cnc:4:11: error: (same) depends on itself [cycle]
//|     4 | (same) <- [old @ x] -> [x] { x = old; }
//|       |           ^~~~~~~~~
//|       = help: (same) reads what it writes
