// Reductions in every kind of loop that the CPU has for them, and three that stay there.
param N, M, T = 5;
require N >= 2;

cpp {
inline float farther(float a, float b) { return std::abs(a) < std::abs(b) || (a == -b && a < b) ? b : a; }
}

[float a : i, j];
[float line : k];
[float u : t, i, j];
[float path : i, j];
[float energy] reduce +;
[float rows : i] reduce +;
[float columns : j] reduce +;
[float product : i, j] reduce +;
[std::complex<float> dot] reduce +;
[float growth] reduce *;
[float picked] reduce +;
[float heat : t] reduce +;
[float length] reduce +;
[float least : i] reduce min;
[float greatest : i] reduce max;
[int count] reduce +;
[float diagonals : d] reduce +;
[int bins : b] reduce +;
[float farthest] reduce farther from 0;

env -> [a : 0..<N, 0..<N], [line : 0..<M], [start @ rows : 0..<N];
env <- [energy], [rows : 0..<N], [columns : 0..<N], [product : 0..<N, 0..<N], [dot] else 0, [growth] else 1,
       [picked] else 0, [heat : 1..T], [length], [least : 0..<N], [greatest : 0..<N], [count],
       [diagonals : 0..2*N-2], [bins : 0..<N], [farthest];

// Rows with borders and an interior.
(bend : i, j) where 0 <= i < N, 0 <= j < N
  <- [row @ a : i, j-1..j+1] else 0.3, [up @ a : i-1, j] else 0.7 -> [energy], [count]
  { energy = row(j-1) - 2 * row(j) + row(j+1) * up; count = 1000 * up; }

// Groups of rows, and two steps that add to an input.
(across : i, j) where 0 <= i < N, 0 <= j < N <- [a : i, j] -> [rows : i] { rows = a - 0.5f; }
(lower : i, j) where 0 <= j <= i < N, (i + j) % 2 == 0 <- [a : j, i] -> [rows : i] { rows = a / 3; }
(down : i, j) where 0 <= i < N, 0 <= j < N <- [a : i, j] -> [columns : j] { columns = a - 0.5f; }

// A block of registers.
(multiply : k, i, j) where 0 <= k < 20, k < N, 0 <= i < N, 0 <= j < N
  <- [left @ a : k, i], [right @ a : k, j] -> [product : i, j] { product = left * right; }

// A row of several chunks, and one in which only some steps add.
(along : k) where 0 <= k < M <- [line : k] -> [dot], [growth]
  { dot = {line - 0.5f, line * line}; growth = 1 + (line - 0.5f) / 64; }
(pick : k) where 0 <= k < M <- [line : k] -> [picked] if k % 3 == 1 { picked = line - 0.5f; }

// Blocks of threads that repeat each other's steps, and a skewed wave.
(cool : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [row @ u : t-1, i, j-1..j+1] else { 0.1f * i }, [up @ u : t-1, i-1, j] else 1, [a : i, j]
  -> [u : t, i, j], [heat : t]
  { u = (row(j-1) + row(j+1) + up) / 3 + a; heat = u - row(j); }
(walk : i, j) where 0 <= i < N, 0 <= j < N
  <- [up @ path : i-1, j] else 0, [left @ path : i, j-1] else 0, [a : i, j] -> [path : i, j], [length]
  { path = std::min(up, left) + a - 0.4f; length = path; }

// Zeros of both signs, and NaNs.
(bound : i, j) where 0 <= i < N, 0 <= j < N <- [a : i, j] -> [least : i], [greatest : i]
  { least = greatest = i == 1 && j == 1 ? NAN : i % 2 == 0 ? (a - 0.5f) * 0 : a; }

(slant : i, j) where 0 <= i < N, 0 <= j < N <- [a : i, j] -> [diagonals : i + j] { diagonals = a; }
(sort : i) where 0 <= i < N <- [a : i, 0] -> [bins : 0..<N] { bins(static_cast<int>(a * N) % N) = 1; }
(search : i) where 0 <= i < N <- [a : 1, i] -> [farthest] { farthest = a - 0.5f; }
