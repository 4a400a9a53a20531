// Each kind of `let`, in the reverse of the order in which they need each other; `by` on an input; the header of places.
// verify: N=37 --in seeds=random
// verify: N=200 rate=0.5 --ranks 2 --in seeds=random
// verify: N=1 --in seeds=random
cpp {
#include <cnc/places.hpp>
}
let std::array<Real, 2> weights = { scale, scale * scale };
let Real scale = { rate * BITS };
let LAST = BITS - 1;
let BITS = { std::bit_width(std::size_t(N)) };
type Peak = cnc::Place<Real, 2>;
type Real = float;
param N;
param Real rate = 2;
require BITS >= 1;
cpp {
#include <bit>
}

[uint8_t seed : i];
[Real table : bit, i];
[Peak top] reduce cnc::highest from {};
[Peak bottom : bit] reduce cnc::lowest from {};
[long column : bit];

env -> [seeds @ seed : 0..N by 4];
env <- [table : 0..LAST, 0..<N], [top] else {}, [column : 0..LAST];

(fill : bit, i) where 0 <= bit <= LAST, 0 <= i < N <- [seed : i] else 1 -> [table : bit, i], [top], [bottom : bit]
  {
    table = weights[i % 2] * (seed % 5 + (i >> bit) % 2);
    top = bottom = {table, {bit, i}};
  }

(tell : bit) where 0 <= bit <= LAST <- [bottom : bit] else {} -> [column : bit] { column = bottom.at[1]; }
