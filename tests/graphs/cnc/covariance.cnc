// The covariance of M variables over N samples. One step writes both triangles.
param N, M;
require N >= 2;
[double data : k, j];
[double total : j] reduce +;
[double centred : k, j];
[double products : i, j] reduce +;
[double covariance : i, j];

env -> [data : 0..<N, 0..<M];
env <- [covariance : 0..<M, 0..<M];

<value : k, j> where 0 <= k < N, 0 <= j < M;
<value> :: (add), (centre);

(add : k, j) <- [data : k, j] -> [total : j] { total = data; }
(centre : k, j) <- [data : k, j], [total : j] -> [centred : k, j] { centred = data - total / N; }

(multiply : i, j, k) where 0 <= i <= j < M, 0 <= k < N
  <- [x @ centred : k, i], [y @ centred : k, j] -> [products : i, j]
  { products = x * y; }

(mirror : i, j) where 0 <= i <= j < M
  <- [products : i, j] -> [upper @ covariance : i, j], [lower @ covariance : j, i] if i < j
  { upper = lower = products / (N - 1); }
