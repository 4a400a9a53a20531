// A power iteration, with a sum for each row, one for each round, and a gather.
param N, T;
require N >= 1;
[double a : i, j];
[double x : t, i];
[double y : t, i] reduce +;
[double norm : t] reduce +;

env -> [a : 0..<N, 0..<N];
env <- [result @ x : T, 0..<N] else 1, [norm : 1..T];

(multiply : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N <- [a : i, j], [x : t-1, j] else 1 -> [y : t, i]
  { y = a * x; }

(square : t, i) where 1 <= t <= T, 0 <= i < N <- [y : t, i] -> [norm : t] { norm = y * y; }

(scale : t, i) where 1 <= t <= T, 0 <= i < N <- [y : t, 0..<N], [norm : t], [a : i, 0] -> [x : t, i]
  { x = (y(i) + y(static_cast<int>(a * N) % N) / 8) / std::sqrt(norm); }
