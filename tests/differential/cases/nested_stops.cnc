// A loop that stops, around two uses that stop: one for each round and row, and one that is used once.
// verify: N=5 T=100 --in start=random
// verify: N=4 T=100 --ranks 2 --threads 2 --in start=random
// verify: N=0 T=3 --in start=random
param N, T;
type Word = uint16_t;
cpp {
#define TWICE(x) (2 * (x))
}
[uint32_t u : t, row, i];
[int rounds : t, row];
[uint32_t last : i];

env -> [start @ u : 0, 0..1, 0..<N];
env <- [last : 0..<N], [rounds : 1..T, 0..1];

use (inner : t, row) = "used/collatz.cnc"
  (start = [u : t-1, 1-row, 0..<N], end = [u : t, row, 0..<N], count = [rounds : t, row], Word = Word, LEAST = 2)
  where 1 <= t <= T, 0 <= row <= 1;
use once = "used/collatz.cnc" (start = [u : T, 0, 0..<N], end = [last : 0..<N], T = 6, salt = 5);

stop T where T > 2 <- [rounds : T, 0..1] { return TWICE(rounds(0) + rounds(1)) % 3 == 0; }
