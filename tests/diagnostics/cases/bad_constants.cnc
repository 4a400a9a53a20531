param N = -1, rate = 0.5;
param double alpha = beta;
const A = B + 1;
const B = 2 * A;
const C = N + 1;
const D = 9223372036854775807 + 1;
const E = 1.5;
const F = 4 / (2 - 2);
require N > A + C + D;
//| bad_constants.cnc:1:11: error: a size is a 64-bit integer, 0 or more, and '-1' is not [bad-constant]
//|     1 | param N = -1, rate = 0.5;
//|       |           ^~
//|       = help: a parameter that is no size has a type: param double N = ...;
//| bad_constants.cnc:1:22: error: a size is a 64-bit integer, 0 or more, and '0.5' is not [bad-constant]
//|     1 | param N = -1, rate = 0.5;
//|       |                      ^~~
//|       = help: a parameter that is no size has a type: param double rate = ...;
//| bad_constants.cnc:2:22: error: a default is a number, true or false, not 'beta' [bad-constant]
//|     2 | param double alpha = beta;
//|       |                      ^~~~
//| bad_constants.cnc:3:7: error: the constant 'A' depends on itself [bad-constant]
//|     3 | const A = B + 1;
//|       |       ^
//| bad_constants.cnc:5:11: error: the constant 'C' depends on a size, which is known only at run time [bad-constant]
//|     5 | const C = N + 1;
//|       |           ^~~~~
//|       = help: name such an expression with: let C = ...;
//| bad_constants.cnc:6:11: error: this does not fit in 64 bits [bad-constant]
//|     6 | const D = 9223372036854775807 + 1;
//|       |           ^~~~~~~~~~~~~~~~~~~~~~~
//| bad_constants.cnc:7:11: error: '1.5' is not a 64-bit integer [bad-constant]
//|     7 | const E = 1.5;
//|       |           ^~~
//| bad_constants.cnc:8:15: error: the right side of '/' must be positive, and is 0 [bad-constant]
//|     8 | const F = 4 / (2 - 2);
//|       |               ^~~~~~~
