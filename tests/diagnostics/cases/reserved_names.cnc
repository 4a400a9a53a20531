param class, cnc_size;
[int new : i];
env <- [new : 0..<class];
(do : __i) where 0 <= __i < class -> [new : __i] { new = 1; }
//| reserved_names.cnc:1:7: error: a body cannot see the name 'class': it is a C++ keyword [reserved-name]
//|     1 | param class, cnc_size;
//|       |       ^~~~~
//| reserved_names.cnc:1:14: error: a body cannot see the name 'cnc_size': generated code uses 'cnc' and the names that start with 'cnc_' [reserved-name]
//|     1 | param class, cnc_size;
//|       |              ^~~~~~~~
//| reserved_names.cnc:4:7: error: a body cannot see the name '__i': C++ reserves names that start like this [reserved-name]
//|     4 | (do : __i) where 0 <= __i < class -> [new : __i] { new = 1; }
//|       |       ^~~
//| reserved_names.cnc:4:39: error: a body cannot see the name 'new': it is a C++ keyword [reserved-name]
//|     4 | (do : __i) where 0 <= __i < class -> [new : __i] { new = 1; }
//|       |                                       ^~~
//|       = help: give the value a name of its own: [name @ new ...]
