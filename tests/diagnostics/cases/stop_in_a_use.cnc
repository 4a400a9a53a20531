param N;
[double x : t];
[double y];
env <- [y];
use all = "used/halving.cnc" (history = [x : 0..N], last = [y]);
use none = "used/halving.cnc" ();
//| stop_in_a_use.cnc:5:41: error: the shape of the port 'history' depends on T, which its 'stop' chooses [bad-stop]
//|     5 | use all = "used/halving.cnc" (history = [x : 0..N], last = [y]);
//|       |                                         ^~~~~~~~~~
//|       = help: leave this port out
//| stop_in_a_use.cnc:6:5: error: a graph with a 'stop' needs one of its outputs connected [port-mismatch]
//|     6 | use none = "used/halving.cnc" ();
//|       |     ^~~~
