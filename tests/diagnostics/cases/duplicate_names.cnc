param N, T;
const T = 3;
[int x : i];
[int y : i];
[int y : i, j];
env <- [x : 0..<N], [x : 0];
(fill : i, i) where 0 <= i < N <- [N @ y : i, i], [x : i-1] else 0 -> [x : i] { x = 1; }
(fill) -> [x : -1] { x = 1; }
//| duplicate_names.cnc:2:7: error: the parameter or constant 'T' is declared twice [duplicate-name]
//|     2 | const T = 3;
//|       |       ^
//| duplicate_names.cnc:1:10: note: it is first declared here
//|     1 | param N, T;
//|       |          ^
//| duplicate_names.cnc:5:6: error: the item 'y' is declared twice [duplicate-name]
//|     5 | [int y : i, j];
//|       |      ^
//| duplicate_names.cnc:4:6: note: it is first declared here
//|     4 | [int y : i];
//|       |      ^
//| duplicate_names.cnc:6:22: error: the output 'x' is declared twice [duplicate-name]
//|     6 | env <- [x : 0..<N], [x : 0];
//|       |                      ^
//| duplicate_names.cnc:6:9: note: it is first declared here
//|     6 | env <- [x : 0..<N], [x : 0];
//|       |         ^
//| duplicate_names.cnc:7:12: error: 'i' already means something else here [duplicate-name]
//|     7 | (fill : i, i) where 0 <= i < N <- [N @ y : i, i], [x : i-1] else 0 -> [x : i] { x = 1; }
//|       |            ^
//| duplicate_names.cnc:7:9: note: this is its other meaning
//|     7 | (fill : i, i) where 0 <= i < N <- [N @ y : i, i], [x : i-1] else 0 -> [x : i] { x = 1; }
//|       |         ^
//| duplicate_names.cnc:7:36: error: 'N' already means something else here [duplicate-name]
//|     7 | (fill : i, i) where 0 <= i < N <- [N @ y : i, i], [x : i-1] else 0 -> [x : i] { x = 1; }
//|       |                                    ^
//| duplicate_names.cnc:1:7: note: this is its other meaning
//|     1 | param N, T;
//|       |       ^
//| duplicate_names.cnc:7:72: error: 'x' already means something else here [duplicate-name]
//|     7 | (fill : i, i) where 0 <= i < N <- [N @ y : i, i], [x : i-1] else 0 -> [x : i] { x = 1; }
//|       |                                                                        ^
//|       = help: give the value a name of its own: [name @ x ...]
//| duplicate_names.cnc:7:52: note: this is its other meaning
//|     7 | (fill : i, i) where 0 <= i < N <- [N @ y : i, i], [x : i-1] else 0 -> [x : i] { x = 1; }
//|       |                                                    ^
//| duplicate_names.cnc:8:2: error: the step 'fill' is declared twice [duplicate-name]
//|     8 | (fill) -> [x : -1] { x = 1; }
//|       |  ^~~~
//| duplicate_names.cnc:7:2: note: it is first declared here
//|     7 | (fill : i, i) where 0 <= i < N <- [N @ y : i, i], [x : i-1] else 0 -> [x : i] { x = 1; }
//|       |  ^~~~
