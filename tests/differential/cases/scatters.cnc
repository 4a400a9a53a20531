// Scatters that read their cells back, in steps that touch one cell, a few, more than a list holds, or most of the range.
// The sums are of small whole numbers, so they are exact in any order.
// verify: H=37 W=150 T=7 S=3 --threads 2
// verify: H=300 W=260 T=5 S=2 --plan plain --jitter 3 --threads 2
// verify: H=20 W=9 T=6 S=40 --tile 4 --threads 3
// verify: H=20 W=9 T=6 S=5 --tile 4 --ranks 3 --place cyclic
// verify: H=5 W=3 T=3 S=0
param H, W, T, S;
require H >= 1, W >= 1;
[double push : t, y, x] reduce +;
[int low : t, y, x] reduce min;
[double u : t, y, x];
[long bins : bin] reduce +;

env <- [u : T, 0..<H, 0..<W] else 0, [bins : 0..11] else 0;

(inject : t, s) where 1 <= t <= T, 0 <= s < S -> [push : t, 0..<H, 0..<W], [low : t, 0..<H, 0..<W] if t % 2 == 1
  {
    const int64_t counts[] = {1, 5, 12, 0, 3 * H * W / 2, 2 * H * W, 1};
    double& first = push((t + s) % H, 3 * s % W);
    for (int64_t n = 0; n < counts[(t + s) % 7]; ++n) {
      push((n * n + t) % H, (7 * n + s) % W) += 1 + n % 3;
      first += 2;
    }
    low(t % H, s % W) = 9;
    low(t % H, s % W) -= s;
  }

(advance : t, y, x) where 1 <= t <= T, 0 <= y < H, 0 <= x < W
  <- [old @ u : t-1, y, x-1..x] else 1, [push : t, y, x-1..x] else 0, [low : t, y, x] else 3 -> [u : t, y, x]
  { u = old(x-1) + old(x) + push(x) + 2 * push(x-1) + std::min(low, 10); }

(tally : y, x) where 0 <= y < H, 0 <= x < W <- [u : T, y, x] else 0 -> [bins : 0..11]
  { bins(std::abs(int64_t(u)) % 12) = 1; }
