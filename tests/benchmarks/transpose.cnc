// Running sums along the rows, and then along the rows of the transpose. Each stage keeps its own rows together, so
// all ranks send to all.
param N;
[double a : row, column];
[double along : row, column];
[double both : row, column];

env -> [table @ a : 0..<N, 0..<N];
env <- [sums @ both : 0..<N, 0..<N];

(rows : r, c) where 0 <= r < N, 0 <= c < N
  <- [x @ a : r, c], [left @ along : r, c-1] else 0 -> [y @ along : r, c] { y = left + x; }
(columns : r, c) where 0 <= r < N, 0 <= c < N
  <- [x @ along : c, r], [left @ both : r, c-1] else 0 -> [y @ both : r, c] { y = left + x; }

place (rows) by block, *;
place (columns) by block, *;
