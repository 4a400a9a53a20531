param N;
require N > 4, N % 2 == 1;
require 2 * N < 10;
//| unsatisfiable.cnc:3:9: error: no sizes meet '2 * N < 10' and the other requirements [unsatisfiable]
//|     3 | require 2 * N < 10;
//|       |         ^~~~~~~~~~
