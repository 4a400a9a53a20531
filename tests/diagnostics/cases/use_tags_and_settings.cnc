param N, T;
[double u : t, i];
env -> [u : 0..T, 0..<N];
use (a : t) = "used/generic.cnc" (x = [u : t, 0..<N]);
use (b : t) = "used/generic.cnc" (x = [u : t, 0..<t]) where 0 <= t < T;
use (c : t) = "used/generic.cnc" (x = [u : t, 0..<N], N = t) where 0 <= t < T;
use d = "used/generic.cnc" (x = [u : 0, 0..<N], K = N, Real = 2);
use e = "used/generic.cnc" (x = [u : 0, 0..<N], HALF = 3);
use f = "used/generic.cnc" (x = [u : 0, 0..<N], K = 2);
//| use_tags_and_settings.cnc:4:6: error: nothing says which instances of (a) exist [unprescribed-step]
//|     4 | use (a : t) = "used/generic.cnc" (x = [u : t, 0..<N]);
//|       |      ^
//|       = help: add 'where 0 <= t < N' or the like after the ports
//| use_tags_and_settings.cnc:5:39: error: the block of the port 'x' must have the same shape for every tag of the use [port-mismatch]
//|     5 | use (b : t) = "used/generic.cnc" (x = [u : t, 0..<t]) where 0 <= t < T;
//|       |                                       ^~~~~~~~~~~~~~
//|       = help: a tag variable may only shift a block
//| use_tags_and_settings.cnc:6:59: error: the size 'N' must be the same for every tag of the use [port-mismatch]
//|     6 | use (c : t) = "used/generic.cnc" (x = [u : t, 0..<N], N = t) where 0 <= t < T;
//|       |                                                           ^
//| use_tags_and_settings.cnc:7:53: error: the port 'K' is a constant, so it takes a constant [port-mismatch]
//|     7 | use d = "used/generic.cnc" (x = [u : 0, 0..<N], K = N, Real = 2);
//|       |                                                     ^
//| use_tags_and_settings.cnc:7:63: error: the port 'Real' is a type, so it takes the name of one [port-mismatch]
//|     7 | use d = "used/generic.cnc" (x = [u : 0, 0..<N], K = N, Real = 2);
//|       |                                                               ^
//|       = help: give a longer type a name first: type Complex = std::complex<double>;
//| use_tags_and_settings.cnc:8:49: error: "used/generic.cnc" has no port named 'HALF' [undefined-name]
//|     8 | use e = "used/generic.cnc" (x = [u : 0, 0..<N], HALF = 3);
//|       |                                                 ^~~~
//|       = help: its ports are: x, y, N, K, Real
//| used/generic.cnc:8:14: error: "generic.cnc" uses itself with the same constants [recursive-use]
//|     8 | use again = "generic.cnc" (x = [x : 0..<N], K = 2) where K == 2;
//|       |              ^~~~~~~~~~~
//|       = help: count a constant down, and end there: (..., LEVELS = LEVELS - 1) where LEVELS > 1;
//| use_tags_and_settings.cnc:9:10: note: in the graph used here
//|     9 | use f = "used/generic.cnc" (x = [u : 0, 0..<N], K = 2);
//|       |          ^~~~~~~~~~~~~~~~
