// A batch of eliminations on a band: tiles hold accumulating steps beside others, and beside nothing.
// verify: N=150 B=2 W=70
// verify: N=150 B=1 W=150 --tile 64 --threads 2
// verify: N=131 B=3 W=9 --tile 47 --ranks 2
// verify: N=2 B=1 W=0
param N, B, W;
[uint64_t a : b, i, j, k];
[uint64_t f : b, i, j];

env <- [factors @ f : 0..<B, 0..<N, 0..<N] else 0;

(upper : b, k, j) where 0 <= b < B, 0 <= k <= j < N, j <= k + W
  <- [x @ a : b, k, j, k] else 3 -> [y @ f : b, k, j]
  { y = x * 5 + j + b; }

(lower : b, i, k) where 0 <= b < B, 0 <= k < i < N
  <- [x @ a : b, i, k, k] else 7, [pivot @ f : b, k, k] -> [y @ f : b, i, k]
  { y = (x ^ pivot >> 7) + i; }

(update : b, i, j, k) where 0 <= b < B, 0 <= k < i < N, k < j < N, j <= i + W
  <- [x @ a : b, i, j, k] else 1, [l @ f : b, i, k], [u @ f : b, k, j] else 0 -> [y @ a : b, i, j, k+1]
  { y = x * 31 + (l ^ u >> 3); }
