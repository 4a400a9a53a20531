// Each cell becomes the sum of those above and to the left of it, itself included.
param M, N;
[long a : i, j];
[long s : i, j];

env -> [table @ a : 0..<M, 0..<N];
env <- [table @ s : 0..<M, 0..<N];

(add : i, j) where 0 <= i < M, 0 <= j < N
  <- [x @ a : i, j], [up @ s : i-1, j] else 0, [left @ s : i, j-1] else 0, [both @ s : i-1, j-1] else 0
  -> [sum @ s : i, j]
  {
    if (x < 0) throw std::runtime_error("negative");
    sum = x + up + left - both;
  }
