// Each kind of border, in cells, small views, large views and views of any size, with and without a fallback.
// verify: N=23 M=19 T=5 --in start=random
// verify: N=40 M=70 T=6 --threads 3 --in start=random
// verify: N=9 M=8 T=3 --ranks 3 --in start=random
// verify: N=1 M=2 T=3 --in start=random
param N, M, T;
require N >= 1, M >= 2;
[uint32_t u : t, i wrap 0..<N, j mirror 0..<M];
[uint32_t edge : i clamp 1..N];
[uint32_t wide : i];

env -> [start @ u : 0, 0..<N, 0..<M];
env <- [end @ u : T, 0..<N, 0..<M], [wide : 0..<N], [unmapped @ edge : -1..N+1] else 4;

(mix : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < M
  <- [near @ u : t-1, i-1..i+1, j+1], [far @ u : t-1, i+3, j-4] else { i + j } -> [u : t, i, j]
  { u = near(i-1) + 3 * near(i) + 5 * near(i+1) + 7 * far; }

// It also writes a cell beyond the range, which no read may see.
(trace : i) where 0 <= i <= N <- [u : T, i, 0] -> [edge : i] { edge = u; }

(gather : i) where 0 <= i < N <- [window @ edge : i-20..i+20], [all @ u : T, i-2, -M..2*M] else 1 -> [wide : i]
  {
    for (std::int64_t k = i - 20; k <= i + 20; ++k) wide = 3 * wide + window(k);
    for (std::int64_t k = -M; k <= 2 * M; ++k) wide = 5 * wide + all(k);
  }
