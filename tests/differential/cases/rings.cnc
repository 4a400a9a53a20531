// Planes whose rows are a ring: one of several slabs, one that turns every other wave, and one under slanted waves.
// verify: N=13 T=30
// verify: N=13 T=30 --tile 1
// verify: N=21 T=40 --tile 30x3x2x25 --tile 40x2x9 --threads 2
param N, T;
[uint32_t box : t, i, j, k];
[uint64_t leap : t, i, j];
[uint16_t cube : i, j, k];
env <- [box : T, 0..<N, 0..<N, 0..<N] else 0, [leap : T, 0..<N, 0..<N] else 0, [cube : 0..<N, 0..<N, 0..<N];

(blur : t, i, j, k) where 1 <= t <= T, 0 <= i < N, 0 <= j < N, 0 <= k < N
  <- [near @ box : t-1, i-1, j-1, k-1] else i, [far @ box : t-1, i+1, j+1, k-1..k+1] else { j * k }
  -> [box : t, i, j, k]
  { box = 3 * near + 5 * far(k - 1) + 7 * far(k + 1) + 1; }

(hop : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [last @ leap : t-1, i-1, j] else j, [older @ leap : t-2, i, j-1..j+1] else i
  -> [leap : t, i, j]
  { leap = 3 * last + 5 * older(j - 1) + 7 * older(j + 1) + 1; }

(grow : i, j, k) where 0 <= i < N, 0 <= j < N, 0 <= k < N
  <- [x @ cube : i-1, j, k] else j, [y @ cube : i, j-1, k] else k, [z @ cube : i, j, k-1] else i
  -> [cube : i, j, k]
  { cube = 3 * x + 5 * y + 7 * z + 1; }
