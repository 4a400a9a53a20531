// Prefix sums in blocks of four: within each block, then over the blocks, then joined. Steps write whole ranges.
param N;
const BLOCK = 4;
[int64_t x : i];
[int64_t within : i];
[int64_t carried : b];
[int64_t sums : i];

env -> [x : 0..<N];
env <- [sums : 0..<N];

(scan : b) where 0 <= BLOCK*b < N
  <- [x : BLOCK*b..<BLOCK*b+BLOCK] else 0 -> [within : BLOCK*b..<BLOCK*b+BLOCK]
  {
    std::int64_t sum = 0;
    for (auto i = BLOCK * b; i < BLOCK * b + BLOCK; ++i) within(i) = sum += x(i);
  }

(carry : b) where 0 < BLOCK*b < N
  <- [before @ carried : b-1] else 0, [within : BLOCK*b-1] -> [carried : b]
  { carried = before + within; }

(join : i) where 0 <= i < N <- [within : i], [carried : i/BLOCK] else 0 -> [sums : i] { sums = carried + within; }
