// One tile with tens of thousands of successors, and one with as many predecessors.
// verify: N=40000 --tile 1 --threads 2
// verify: N=40000 --tile 1 --ranks 2 --place cyclic
param N;
[uint64_t seed];
[uint64_t part : i];
[uint64_t total];
env <- [total];
(start) -> [seed] { seed = 17; }
(spread : i) where 0 <= i < N <- [seed] -> [part : i] { part = seed * i * i; }
(gather) <- [all @ part : 0..<N] -> [total] { for (int64_t i = 0; i < N; ++i) total = 31 * total + all(i); }
