// Sums from the far corner, so that both axes descend, and the largest sum in each row.
param N, M;
param int weight;
[uint32_t x : i, j];
[uint32_t sum : i, j];
[uint32_t peak : i] reduce max;

env -> [x : 0..<N, 0..<M];
env <- [sum : 0..<N, 0..<M], [peak : 0..<N] else 0;

(add : i, j) where 0 <= i < N, 0 <= j < M
  <- [x : i, j], [below @ sum : i+1, j] else 1, [right @ sum : i, j+1] else 2
  -> [sum : i, j], [peak : i]
  { peak = sum = x + weight * below + right; }

coarse (add : i0..<i1, j0..<j1)
  <- [below @ sum : i1, j0..<j1] else 1, [right @ sum : i0..<i1, j1] else 2
  -> [sum : i0..<i1, j0..<j1] from [x : i0..<i1, j0..<j1], [peak : i0..<i1]
  {
    for (auto i = i1 - 1; i >= i0; --i) {
      for (auto j = j1 - 1; j >= j0; --j) {
        sum(i, j) += weight * (i + 1 < i1 ? sum(i+1, j) : below(j)) + (j + 1 < j1 ? sum(i, j+1) : right(i));
        peak(i) = std::max(peak(i), sum(i, j));
      }
    }
  }
