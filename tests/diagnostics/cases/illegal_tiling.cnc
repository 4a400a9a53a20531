param N, T;
[int u : t, i];
env <- [u : T, 0..<N];
(relax : t, i) where 0 <= t <= T, 0 <= i < N <- [old @ u : t-1, i-1..i+1] else 0 -> [u : t, i] { u = old(i); }
tile (relax) along t, i;
//| illegal_tiling.cnc:5:1: error: tiles of (relax) would wait for each other: values flow both ways along `i` [illegal-tiling]
//|     5 | tile (relax) along t, i;
//|       | ^~~~~~~~~~~~~~~~~~~~~~~~
//|       = help: these axes are legal: along t, t+i
