// Shortest paths between all pairs. [d : k, i, j] may pass through the first k vertices.
//   cncc run examples/floyd.cnc N=1000 --in weights=random
param N;
[int d : k, i, j];

env -> [weights @ d : 0, 0..<N, 0..<N];
env <- [distances @ d : N, 0..<N, 0..<N];

(relax : k, i, j) where 0 <= k < N, 0 <= i < N, 0 <= j < N
  <- [direct @ d : k, i, j], [to @ d : k, i, k], [from @ d : k, k, j]
  -> [best @ d : k+1, i, j]
  { best = std::min(direct, to + from); }
