#include <cmath>
param if;
link "m;
param N;
const K = N − 1;
[std::array<int, 3 v : i];
[std::complex<double> : i];
(a : i) where 0 <= i < N <- x -> [y : i] {}
(b : i) where 0 <= i < N <- [x : i] {}
(c : i) where 0 <= i < N <- [x : i] else 0 else 1 -> [y : i] {}
place (a) by blocks;
env [x : 0];
env <- [x : 0..
//| syntax_slips.cnc:1:1: error: expected a statement, found '#' [syntax]
//|     1 | #include <cmath>
//|       | ^
//|       = help: comments start with //, and #include goes inside cpp { ... }
//| syntax_slips.cnc:2:7: error: expected a type or a name, found 'if' [syntax]
//|     2 | param if;
//|       |       ^~
//|       = help: 'if' is a reserved word
//| syntax_slips.cnc:3:6: error: expected a quoted string, found '"' [syntax]
//|     3 | link "m;
//|       |      ^
//|       = help: this string is not closed on its line
//| syntax_slips.cnc:5:13: error: expected ';', found a character outside ASCII [syntax]
//|     5 | const K = N − 1;
//|       |             ^
//|       = help: outside comments, strings and C++, use plain letters, spaces, quotes and minus signs
//| syntax_slips.cnc:6:22: error: expected '>', found ':' [syntax]
//|     6 | [std::array<int, 3 v : i];
//|       |                      ^
//| syntax_slips.cnc:7:2: error: expected a name after this type [syntax]
//|     7 | [std::complex<double> : i];
//|       |  ^~~~~~~~~~~~~~~~~~~~
//| syntax_slips.cnc:9:37: error: expected 'if', 'else', '->' or ',', found '{' [syntax]
//|     9 | (b : i) where 0 <= i < N <- [x : i] {}
//|       |                                     ^
//|       = help: a step writes at least one item: -> [name : ...]
//| syntax_slips.cnc:10:44: error: nothing can follow a fallback value, which always exists [syntax]
//|    10 | (c : i) where 0 <= i < N <- [x : i] else 0 else 1 -> [y : i] {}
//|       |                                            ^~~~~~
//| syntax_slips.cnc:11:14: error: expected 'block', 'cyclic' or '*', found 'blocks' [syntax]
//|    11 | place (a) by blocks;
//|       |              ^~~~~~
//|       = help: did you mean 'block'?
//| syntax_slips.cnc:12:5: error: expected '<-' or '->', found '[' [syntax]
//|    12 | env [x : 0];
//|       |     ^
//| syntax_slips.cnc:13:16: error: expected an expression, found the end of the file [syntax]
//|    13 | env <- [x : 0..
//|       |                ^
