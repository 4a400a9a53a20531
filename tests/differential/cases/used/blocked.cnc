param N;
[int x : i];
[int half : i];
[int y : i];

env -> [x : 0..<N];
env <- [y : 0..<N];

(halve : i) where 0 <= i < N <- [x : i] -> [half : i] { half = x / 2; }
(turn : i) where 0 <= i < N <- [half : N-1-i] -> [y : i] { y = half + i; }

coarse (halve : first..<end) <- [x : first..<end] -> [half : first..<end]
  { for (std::int64_t i = first; i < end; ++i) half(i) = x(i) / 2; }
tile (turn) size 4;
place (turn) by cyclic;
