// T rounds of k-means for N points in space.
param N, K, T;
require N >= 1, K >= 1;
const D = 3;
[double point : i, d];
[double centre : t, k, d];
[int label : t, i];
[double sum : t, k, d] reduce +;
[int members : t, k] reduce +;

env -> [points @ point : 0..<N, 0..<D], [seeds @ centre : 0, 0..<K, 0..<D];
env <- [centres @ centre : T, 0..<K, 0..<D];

(assign : t, i) where 0 <= t < T, 0 <= i < N
  <- [point : i, 0..<D], [centre : t, 0..<K, 0..<D] -> [label : t, i]
  {
    double nearest = std::numeric_limits<double>::infinity();
    for (int k = 0; k < K; ++k) {
      double distance = 0;
      for (int d = 0; d < D; ++d) distance += (point(d) - centre(k, d)) * (point(d) - centre(k, d));
      if (distance < nearest) { nearest = distance; label = k; }
    }
  }

(gather : t, i, k) where 0 <= t < T, 0 <= i < N, 0 <= k < K
  <- [label : t, i], [point : i, 0..<D] -> [sum : t, k, 0..<D], [members : t, k]
  {
    if (label != k) return;
    members = 1;
    for (int d = 0; d < D; ++d) sum(d) = point(d);
  }

(move : t, k, d) where 0 <= t < T, 0 <= k < K, 0 <= d < D
  <- [sum : t, k, d], [members : t, k], [old @ centre : t, k, d] -> [centre : t+1, k, d]
  { centre = members > 0 ? sum / members : old; }
