// The best local alignment score of two byte strings. A gap of n letters costs open + (n - 1) * extend.
param N, M;
param int match = 2, mismatch = -3, open = 5, extend = 2;
[uint8_t a : i];
[uint8_t b : j];
[int best : i, j];      // Of the alignments that end here,
[int gap_in_a : i, j];  // and of those that end in a gap.
[int gap_in_b : i, j];
[int score] reduce max;

env -> [a : 0..<N], [b : 0..<M];
env <- [score] else 0;

(align : i, j) where 0 <= i < N, 0 <= j < M
  <- [x @ a : i], [y @ b : j], [diagonal @ best : i-1, j-1] else 0,
     [left @ best : i, j-1] else 0, [left_gap @ gap_in_a : i, j-1] else 0,
     [up @ best : i-1, j] else 0, [up_gap @ gap_in_b : i-1, j] else 0
  -> [best : i, j], [gap_in_a : i, j], [gap_in_b : i, j], [score]
  {
    gap_in_a = std::max(left - open, left_gap - extend);
    gap_in_b = std::max(up - open, up_gap - extend);
    const int paired = diagonal + (x == y ? match : mismatch);
    best = score = std::max(std::max(0, paired), std::max(gap_in_a, gap_in_b));
  }
