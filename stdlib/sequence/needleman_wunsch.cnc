// The best alignment of two whole strings over an alphabet of K letters, numbered from 0, and the way to it.
// A pair of letters scores what the substitution matrix says, and a gap of n letters costs open + (n - 1) * extend.
param N, M, K;
param int open = 11, extend = 1;
require { 0 <= extend && extend <= open } "a gap's costs must have 0 <= extend <= open";

cpp {
enum Move : std::uint8_t { from_left = 1, from_above = 2, left_gap_goes_on = 4, upper_gap_goes_on = 8 };
constexpr std::int64_t impossible = INT64_MIN / 2;
}

[uint8_t a : i];
[uint8_t b : j];
[int substitution : x, y];
[int64_t best : i, j];      // Of the first i and j letters,
[int64_t gap_in_a : i, j];  // and the same if they end in a gap.
[int64_t gap_in_b : i, j];
[uint8_t move : i, j];
[int64_t partner : i];

env -> [a : 0..<N], [b : 0..<M], [substitution : 0..<K, 0..<K];
env <- [score @ best : N, M], [partner : 0..<N];

(align : i, j) where 0 <= i <= N, 0 <= j <= M
  <- [x @ a : i-1] else 0, [y @ b : j-1] else 0, [substitution : 0..<K, 0..<K], [diagonal @ best : i-1, j-1] else 0,
     [left @ best : i, j-1] else { impossible }, [left_gap @ gap_in_a : i, j-1] else { impossible },
     [above @ best : i-1, j] else { impossible }, [upper_gap @ gap_in_b : i-1, j] else { impossible }
  -> [best : i, j], [gap_in_a : i, j], [gap_in_b : i, j], [move : i, j]
  {
    const std::int64_t paired = i > 0 && j > 0 ? diagonal + substitution(x, y) : i + j == 0 ? 0 : impossible;
    gap_in_a = std::max(left - open, left_gap - extend);
    gap_in_b = std::max(above - open, upper_gap - extend);
    best = std::max({paired, gap_in_a, gap_in_b});
    move = (best == paired ? 0 : best == gap_in_a ? from_left : from_above) |
           (gap_in_a > left - open ? left_gap_goes_on : 0) | (gap_in_b > above - open ? upper_gap_goes_on : 0);
  }

// For each letter of a, the index of the letter of b that it faces, or -1 if it faces a gap.
(trace) <- [move : 0..N, 0..M] -> [partner : 0..<N]
  {
    int gap = 0;  // The one that the way back is in.
    for (auto i = N, j = M; i > 0;) {
      const int here = move(i, j);
      const int way = gap != 0 ? gap : here & (from_left | from_above);
      gap = here & (way == from_left ? left_gap_goes_on : upper_gap_goes_on) ? way : 0;
      if (way != from_above) --j;
      if (way != from_left) partner(--i) = way == 0 ? j : -1;
    }
  }
