param N, T;
[double u : t, i];
env -> [u : 0..T, 0..<N];
use (a : t) = "used/generic.cnc" (x = [u : t, 0..<N]);
use (b : t) = "used/generic.cnc" (x = [u : t, 0..<t]) where 0 <= t < T;
use (c : t) = "used/generic.cnc" (x = [u : t, 0..<N], N = t) where 0 <= t < T;
use d = "used/generic.cnc" (x = [u : 0, 0..<N], K = N, Real = 2);
use e = "used/generic.cnc" (x = [u : 0, 0..<N], HALF = 3);
use f = "used/generic.cnc" (x = [u : 0, 0..<N], K = 2);
