env <- [x];
(fill) -> [x] { if (true) { x = '}'; }
[int x];
//| syntax_unclosed_brace.cnc:2:15: error: this '{' is never closed [syntax]
//|     2 | (fill) -> [x] { if (true) { x = '}'; }
//|       |               ^
