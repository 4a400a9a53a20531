param N;
let double half = 1;
let double a = { b + 1 };
let double b = { a + 1 };
type Pair = std::array<Pair, 2>;
type Real = double;
const TWICE = 2 * N;
[Real best : i wrap 0..Real] reduce better from { Real(N) };
env <- [best : 0..N by N];
(copy : i) where 0 <= i < N <- [x @ best : 0..i by 2] -> [best : i] { best = x(0); }
//| derived_values.cnc:2:19: error: a 'let' with a type takes C++, in braces [syntax]
//|     2 | let double half = 1;
//|       |                   ^
//|       = help: write: half = { 1 };
//| derived_values.cnc:3:12: error: 'a' depends on itself [bad-constant]
//|     3 | let double a = { b + 1 };
//|       |            ^
//| derived_values.cnc:5:6: error: the type 'Pair' depends on itself [bad-constant]
//|     5 | type Pair = std::array<Pair, 2>;
//|       |      ^~~~
//| derived_values.cnc:7:15: error: the constant 'TWICE' depends on a size, which is known only at run time [bad-constant]
//|     7 | const TWICE = 2 * N;
//|       |               ^~~~~
//|       = help: name such an expression with: let TWICE = ...;
//| derived_values.cnc:8:24: error: 'Real' is a type, not an integer [wrong-kind]
//|     8 | [Real best : i wrap 0..Real] reduce better from { Real(N) };
//|       |                        ^~~~
//| derived_values.cnc:8:50: error: the identity of a reduction cannot depend on 'N', which a run sets [bad-constant]
//|     8 | [Real best : i wrap 0..Real] reduce better from { Real(N) };
//|       |                                                  ^~~~~~~~~
//| derived_values.cnc:9:24: error: 'by' takes a positive constant [bad-constant]
//|     9 | env <- [best : 0..N by N];
//|       |                        ^
//| derived_values.cnc:10:52: error: only the ranges of 'env' can have 'by' [bad-access]
//|    10 | (copy : i) where 0 <= i < N <- [x @ best : 0..i by 2] -> [best : i] { best = x(0); }
//|       |                                                    ^
//|       = help: multiply a tag variable instead: [u : 2*i]
