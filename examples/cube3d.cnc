// A cube of trivial steps, each waiting for three neighbours: what remains is overhead.
//   cncc run examples/cube3d.cnc N=1000
param N = 100;
[uint32_t v : i, j, k];

env <- [corner @ v : N-1, N-1, N-1] else 0;

<point : i, j, k> where 0 <= i < N, 0 <= j < N, 0 <= k < N;
<point> :: (sum);

(sum : i, j, k)
  <- [x @ v : i-1, j, k] else 0, [y @ v : i, j-1, k] else 0, [z @ v : i, j, k-1] else 0
  -> [out @ v : i, j, k]
  { out = x + y + z + 1; }
