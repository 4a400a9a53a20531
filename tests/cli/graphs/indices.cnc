// Indices of each floating type, which the command line sets.
param N = 3, coarsely = 0;
param double read = 0, block = 0;
param float written = 0;

[int x : i];
[int y : i, k];
env <- [y : 0..<N, 0..1];

(fill : i) where 0 <= i < N -> [x : i] { x = i; }

(pick : i) where 0 <= i < N <- [x : i-1..i] else 7 -> [y : i..i, 0..1] { y(i, written) = x(i + read); }

coarse (pick : first..<end) where coarsely == 1
  <- [x : first-1..<end] else 7
  -> [y : first..<end, 0..1]
  {
    for (long double i = first; i < end; ++i) {
      y(i, 0) = 0;
      y(i, block) = 9;
    }
  }
