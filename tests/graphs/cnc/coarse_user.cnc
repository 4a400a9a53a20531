// Uses a graph with a coarse step twice. `middle` is also an output, so the second use may not update it in place.
param H, W;
[uint32_t table : stage, i, j];
[uint32_t peak : i];

env -> [first @ table : 0, 1..H, -W..<0];
env <- [middle @ table : 1, 1..H, -W..<0], [last @ table : 2, 1..H, -W..<0], [peak : 1..H];

use once = "coarse_suffix.cnc" (weight = 3, x = [table : 0, 1..H, -W..<0], sum = [table : 1, 1..H, -W..<0]);
use twice = "coarse_suffix.cnc"
  (weight = 5, x = [table : 1, 1..H, -W..<0], sum = [table : 2, 1..H, -W..<0], peak = [peak : 1..H]);
