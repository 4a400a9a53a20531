param int N;
[int x : i];
(fill : i) where 0 <= i < N, i % 2 -> [x : i < 3] { x = 1; }
//| wrong_kind.cnc:3:27: error: 'N' has a type, so only bodies and fallbacks can use it [wrong-kind]
//|     3 | (fill : i) where 0 <= i < N, i % 2 -> [x : i < 3] { x = 1; }
//|       |                           ^
//|       = help: a size has none: param N;
//| wrong_kind.cnc:3:30: error: expected a condition, found an integer [wrong-kind]
//|     3 | (fill : i) where 0 <= i < N, i % 2 -> [x : i < 3] { x = 1; }
//|       |                              ^~~~~
//|       = help: compare it: i % 2 != 0
//| wrong_kind.cnc:3:44: error: expected an integer, found a condition [wrong-kind]
//|     3 | (fill : i) where 0 <= i < N, i % 2 -> [x : i < 3] { x = 1; }
//|       |                                            ^~~~~
