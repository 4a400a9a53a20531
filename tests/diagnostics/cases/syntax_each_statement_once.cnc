param N
[int x : i;
[y : i];
env <- [x : 0..<N] else;
(fill : i) were 0 <= i < N
  <- [a @ x : i-1] else 0;
     [b @ y : i]
  -> [x : i] { x = a; }
parm M;
(other : i) where i = 0 -> [z : i] { z = 1; }
<row : i> where 0 <= i < abs(N);
(last) -> [x : 2i] { x = 1; };
//| syntax_each_statement_once.cnc:1:8: error: expected ';' at the end of the statement [syntax]
//|     1 | param N
//|       |        ^
//| syntax_each_statement_once.cnc:2:11: error: expected ',' or ']', found ';' [syntax]
//|     2 | [int x : i;
//|       |           ^
//| syntax_each_statement_once.cnc:3:2: error: an item is declared with a type and a name [syntax]
//|     3 | [y : i];
//|       |  ^
//|       = help: for example: [double y : i];
//| syntax_each_statement_once.cnc:4:24: error: expected a value, found ';' [syntax]
//|     4 | env <- [x : 0..<N] else;
//|       |                        ^
//| syntax_each_statement_once.cnc:5:12: error: expected 'where', '<-' or '->', found 'were' [syntax]
//|     5 | (fill : i) were 0 <= i < N
//|       |            ^~~~
//|       = help: did you mean 'where'?
//| syntax_each_statement_once.cnc:9:1: error: expected a statement, found 'parm' [syntax]
//|     9 | parm M;
//|       | ^~~~
//|       = help: did you mean 'param'?
//| syntax_each_statement_once.cnc:10:21: error: expected '<-', '->' or ',', found '=' [syntax]
//|    10 | (other : i) where i = 0 -> [z : i] { z = 1; }
//|       |                     ^
//|       = help: compare with '=='
//| syntax_each_statement_once.cnc:11:29: error: expected ',' or ';', found '(' [syntax]
//|    11 | <row : i> where 0 <= i < abs(N);
//|       |                             ^
//|       = help: the only functions are min and max, and indices and conditions cannot depend on data: read a range, and choose in the body
//| syntax_each_statement_once.cnc:12:16: error: '2i' is not a number [syntax]
//|    12 | (last) -> [x : 2i] { x = 1; };
//|       |                ^~
//|       = help: to multiply, write 2*i
//| syntax_each_statement_once.cnc:12:30: error: expected a statement, found ';' [syntax]
//|    12 | (last) -> [x : 2i] { x = 1; };
//|       |                              ^
//|       = help: no ';' follows a closing brace
