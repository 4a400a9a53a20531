// Solves the Yule-Walker equations. Each round reads the one before both forwards and backwards.
param N;
[double r : i];
[double y : k, i];
[double beta : k];
[double sum : k] reduce +;

env -> [r : 0..<N];
env <- [y : N-1, 0..<N];

(correlate : k, i) where 0 <= i < k < N <- [r : k-1-i], [y : k-1, i] -> [sum : k] { sum = r * y; }

(reflect : k) where 0 <= k < N
  <- [r : k], [sum : k] else 0, [before @ y : k-1, k-1] else 0, [old @ beta : k-1] else 1
  -> [alpha @ y : k, k], [beta : k]
  {
    beta = (1 - before * before) * old;
    alpha = -(r + sum) / beta;
  }

(update : k, i) where 0 <= i < k < N
  <- [same @ y : k-1, i], [mirrored @ y : k-1, k-1-i], [alpha @ y : k, k] -> [next @ y : k, i]
  { next = same + alpha * mirrored; }
