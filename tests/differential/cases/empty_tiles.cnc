// A thin triangle, with a stride: most boxes of its tile grid hold nothing.
// verify: N=60
// verify: N=60 --tile 2 --ranks 3 --place cyclic
// verify: N=61 --tile 1 --ranks 2 --place block
param N;
[uint64_t v : i, j];
env <- [v : 0..<N, 0..<N] else 9;
(mix : i, j) where 0 <= i < N, 2*i <= 3*j <= 3*i, i % 5 != 1, i % 5 != 2
  <- [up @ v : i-1, j] else 1, [skip @ v : i-3, j-2] else 2, [left @ v : i, j-1] else i
  -> [here @ v : i, j]
  { here = 3 * up + 5 * skip + 7 * left + j; }
