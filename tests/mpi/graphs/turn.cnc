// Sums along rows, then up the columns, then of each row.
param N;
[uint64_t a : i, j];
[uint64_t p : i, j];
[uint64_t q : i, j];
[uint64_t total : i] reduce +;

env -> [table @ a : 0..<N, 0..<N];
env <- [totals @ total : 0..<N];

<cell : i, j> where 0 <= i < N, 0 <= j < N;
<cell> :: (across), (up), (add);

(across : i, j) <- [x @ a : i, j], [sum @ p : i, j-1] else 0 -> [next @ p : i, j] { next = 3 * sum + x; }
(up : i, j) <- [x @ p : i, j], [sum @ q : i+1, j] else 0 -> [next @ q : i, j] { next = 5 * sum + x; }
(add : i, j) <- [x @ q : i, j] -> [part @ total : i] { part = x * (2 * j + 1); }

tile (across) along i, j;
tile (up) along -i, j;
tile (add) along i, j;
