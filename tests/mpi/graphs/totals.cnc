// A sum that rounds and one that does not, each over all of a plate, and a sum for each of its rows.
param M, N;
require M >= 1, N >= 1;
[float rounded] reduce +;
[int64_t exact] reduce +;
[float row : i] reduce +;
env <- [rounded], [exact], [row : 0..<M];

(term : i, j) where 0 <= i < M, 0 <= j < N
  -> [rounded], [exact], [row : i]
  { exact = (31 * i + 17 * j) % 1009; rounded = row = 1.0f / float(1 + exact) - 0.007f; }
