param N;
[double x : t];
[double y];
env <- [y];
use all = "used/halving.cnc" (history = [x : 0..N], last = [y]);
use none = "used/halving.cnc" ();
