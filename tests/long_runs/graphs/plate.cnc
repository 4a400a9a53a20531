// The stored checkpoints are of this text, so it must not change.
param N, T;
param double rate = 0.2;
[double u : t, i, j];
[double heat : t] reduce +;

env -> [initial @ u : 0, 0..<N, 0..<N];
env <- [result @ u : T, 0..<N, 0..<N], [movie @ u : 0..T by 3, 0..<N, 0..<N], [heat : 1..T] else 0;

(relax : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [row @ u : t-1, i, j-1..j+1] else 0, [column @ u : t-1, i-1..i+1, j] else 0 -> [u : t, i, j]
  { u = rate * (row(j-1) + row(j) + row(j+1) + column(i-1) + column(i+1)); }

(weigh : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N <- [u : t, i, j] -> [heat : t] { heat = u; }
