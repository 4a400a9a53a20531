// Ports that may be left out and ports that may not: a block inside a larger item, another type, a shift, a border.
// verify: N=14 T=4 --in start=random
// verify: N=9 T=3 --ranks 2 --in start=random
// verify: N=2 T=2 --in start=random
param N, T;
require N >= 2;
type Byte = uint8_t;
[uint32_t u : t, i wrap 0..<N];
[uint32_t whole : t, i];
[uint32_t inner : t, i];
[uint32_t narrow : t, i];
[uint32_t moving : t, i];

env -> [start @ u : 0, 0..<N];
env <- [end @ u : T, 0..<N];

use (a : i) = "used/smear.cnc" (x = [u : i, -1..N], y = [whole : i, -1..N]) where 0 <= i < T;
use (b : t) = "used/smear.cnc" (x = [whole : t, 0..<N], y = [inner : t, 0..<N], REACH = 2) where 0 <= t < T;
use (c : t) = "used/smear.cnc" (x = [inner : t, 0..<N], y = [narrow : t, 0..<N], Word = Byte) where 0 <= t < T;
use (d : t) = "used/smear.cnc" (x = [narrow : t, 1..N-2], y = [moving : t, t+1..t+N-2]) where 0 <= t < T, N > 3;
use never = "no such file" (x = [u : 0]) where 1 > 2;

(join : t, i) where 0 <= t < T, 0 <= i < N
  <- [whole : t, i], [narrow : t, i], [moving : t, t+i] else 2 -> [u : t+1, i] { u = whole + 3 * narrow + 5 * moving; }
