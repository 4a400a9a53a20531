// Reads that reach over several tiles, some by a distance that is known only at run time.
// verify: N=70 T=20 D=23
// verify: N=70 T=20 D=0 --tile 2 --threads 3
// verify: N=70 T=20 D=9 --tile 4 --ranks 3 --place cyclic
param N, T, D;
[uint64_t v : t, i];
env <- [v : T, 0..<N] else 0;
(mix : t, i) where 1 <= t <= T, 0 <= i < N
  <- [far @ v : t, i-17] else 1, [old @ v : t-9, i+13] else t, [moved @ v : t-1, i-D] else i
  -> [here @ v : t, i]
  { here = 3 * far + 5 * old + 7 * moved + 1; }
