const K = 1;
[int x];
env <- [x];
(fill) -> [x] { x = K; }
use again = "use_never_ends.cnc" (K = K + 1);
//| use_never_ends.cnc:5:5: error: a graph has at most 256 uses [limit]
//|     5 | use again = "use_never_ends.cnc" (K = K + 1);
//|       |     ^~~~~
//| use_never_ends.cnc:5:14: note: in the graph used here
//|     5 | use again = "use_never_ends.cnc" (K = K + 1);
//|       |              ^~~~~~~~~~~~~~~~~~
