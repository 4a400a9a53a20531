// The edit distance from one string to each prefix of another, as a textbook gives it.
param N, M;
[uint8_t a : i];
[uint8_t b : j];
[int d : i, j];

env -> [a : 1..N], [b : 1..M];
env <- [distances @ d : N, 0..M];

(top : j) where 0 <= j <= M -> [d : 0, j] { d = j; }
(side : i) where 1 <= i <= N -> [d : i, 0] { d = i; }

(compare : i, j) where 1 <= i <= N, 1 <= j <= M
  <- [a : i], [b : j], [up @ d : i-1, j], [left @ d : i, j-1], [both @ d : i-1, j-1] -> [d : i, j]
  { d = std::min({up + 1, left + 1, both + (a == b ? 0 : 1)}); }
