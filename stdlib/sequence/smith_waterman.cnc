// The best local alignment score of two byte strings. A gap of n letters costs open + (n - 1) * extend.
param N, M;
param int match = 2, mismatch = -3, open = 5, extend = 2;
[uint8_t a : i];
[uint8_t b : j];
[int best : i, j];      // Of the alignments that end here,
[int gap_in_a : i, j];  // and of those that end in a gap one letter further on. None is below 0.
[int gap_in_b : i, j];
[int top] reduce max;
[int score];

env -> [a : 0..<N], [b : 0..<M];
env <- [score];

(align : i, j) where 0 <= i < N, 0 <= j < M
  <- [x @ a : i], [y @ b : j], [diagonal @ best : i-1, j-1] else 0,
     [left @ gap_in_a : i, j-1] else 0, [up @ gap_in_b : i-1, j] else 0
  -> [best : i, j], [gap_in_a : i, j], [gap_in_b : i, j], [top]
  {
    const int paired = std::max(0, diagonal + (x == y ? match : mismatch));
    best = top = std::max(paired, std::max(left, up));
    // A gap never opens straight after one in the same string, which would be cheaper where extend > open.
    gap_in_a = std::max(0, std::max(std::max(paired, up) - open, left - extend));
    gap_in_b = std::max(0, std::max(std::max(paired, left) - open, up - extend));
  }

(report) <- [top] else 0 -> [score]
  {
    if (open < 0 || extend < 0) throw std::domain_error("open and extend are costs, and may not be negative");
    if (std::max(match, mismatch) * std::min(N, M) > std::numeric_limits<int>::max())
      throw std::overflow_error("with this match or mismatch, the score may not fit an int");
    score = top;
  }
