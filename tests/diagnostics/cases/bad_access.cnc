param N;
[int x : i];
(fill : i) where 0 <= i < N
  <- [a @ x : i-2..i-1] if i > 1 else 0, [b @ x : i-2..i-1] else [x : 0]
  -> [x : i] { x = 1; }
//| bad_access.cnc:4:6: error: a range does not combine with 'if' [bad-access]
//|     4 |   <- [a @ x : i-2..i-1] if i > 1 else 0, [b @ x : i-2..i-1] else [x : 0]
//|       |      ^~~~~~~~~~~~~~~~~~
//|       = help: narrow the range with min and max, or give it a value fallback
//| bad_access.cnc:4:42: error: a range does not combine with an item fallback [bad-access]
//|     4 |   <- [a @ x : i-2..i-1] if i > 1 else 0, [b @ x : i-2..i-1] else [x : 0]
//|       |                                          ^~~~~~~~~~~~~~~~~~
//|       = help: narrow the range with min and max, or give it a value fallback
