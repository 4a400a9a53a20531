param N;
[double x : i mirror 0..<N];
[double y : i];
env -> [x : 0..<N];
env <- [y : 0..<N];
(shift : i) where 0 <= i < N <- [x : i-2..i] -> [y : i] { y = x(i-2); }
//| border_maps_once.cnc:6:33: error: nothing produces [x : -2], which (shift : 0) reads when N = 1 [missing-producer]
//|     6 | (shift : i) where 0 <= i < N <- [x : i-2..i] -> [y : i] { y = x(i-2); }
//|       |                                 ^~~~~~~~~~~~
//|       = help: a border maps an index only once: 'require' sizes that are large enough, or add an 'else'
