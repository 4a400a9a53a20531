// Floor division and remainders below zero, in domains, indices and tile numbers.
// verify: N=41 --in a=random
// verify: N=41 --in a=random --tile 4 --ranks 3 --place cyclic
// verify: N=1 --in a=random --tile 2
param N;
require N >= 1;
[int64_t a : i];
[int64_t b : i];
[int64_t c : i];
env -> [a : -N..N];
env <- [c : (-N)/3..N/3] else -1;
(spread : i) where -N <= i <= N, i % 4 != 3
  <- [half @ a : i/2], [turn @ a : i % 3 - 1] -> [b : i]
  { b = 100 * half + 10 * turn + cnc::floor_mod(i, 7) + cnc::floor_div(i, 5); }
(gather : k) where (-N)/3 <= k <= N/3
  <- [three @ b : 3*k..3*k+2] else 1000, [before @ c : k-1] else 0 -> [c : k]
  { c = (three(3*k) + 2 * three(3*k+1) + 3 * three(3*k+2) + 5 * before) % 1000003; }
