// The tile, place and coarse lines of a used file hold within each instance, whether instances wait for each other or not.
// verify: N=13 T=3 --in start=random
// verify: N=20 T=4 --ranks 2 --in start=random
param N, T;
[int u : t, i];
[int copy : t, i];

env -> [start @ u : 0, 0..<N];
env <- [copy : 0..T, 0..<N];

use (next : t) = "used/blocked.cnc" (x = [u : t, 0..<N], y = [u : t+1, 0..<N]) where 0 <= t < T;
use (each : t) = "used/blocked.cnc" (x = [u : t, 0..<N], y = [copy : t, 0..<N]) where 0 <= t <= T;
