// Pascal's triangle, from no input at all.
param N;
[uint64_t choose : n, k];

env <- [choose : 0..<N, 0..<N] else 0;

(add : n, k) where 0 <= k <= n < N
  <- [left @ choose : n-1, k-1] else { n == 0 }, [right @ choose : n-1, k] else 0 -> [choose : n, k]
  { choose = left + right; }
