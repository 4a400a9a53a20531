// A stencil whose radius is a size.
param N, R, T;
[uint64_t u : t, i];

env -> [initial @ u : 0, 0..<N];
env <- [result @ u : T, 0..<N];

(sum : t, i) where 1 <= t <= T, 0 <= i < N
  <- [near @ u : t-1, max(i-R, 0)..min(i+R, N-1)] -> [next @ u : t, i]
  { for (auto j = std::max<std::int64_t>(i - R, 0); j <= std::min(i + R, N - 1); ++j) next = 3 * next + near(j); }
