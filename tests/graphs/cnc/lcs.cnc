// The longest common subsequence of every pair of suffixes: both indices run downwards.
param N, M;
[uint8_t a : i];
[uint8_t b : j];
[int16_t length : i, j];

env -> [a : 0..<N], [b : 0..<M];
env <- [length : 0..N, 0..M] else 0;

(compare : i, j) where 0 <= i < N, 0 <= j < M
  <- [a : i], [b : j], [next @ length : i+1, j..j+1] else 0, [right @ length : i, j+1] else 0
  -> [length : i, j]
  { length = a == b ? next(j+1) + 1 : std::max(next(j), right); }
