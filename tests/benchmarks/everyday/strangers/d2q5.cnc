// A dye in a steady wind, by D2Q5 lattice Boltzmann. The direction comes before the place, and the walls bounce back.
param H, W, T;
[float f : t, q, y, x];

env -> [start @ f : 0, 0..4, 0..<H, 0..<W];
env <- [end @ f : T, 0..4, 0..<H, 0..<W];

(stream_and_collide : t, y, x) where 0 <= t < T, 0 <= y < H, 0 <= x < W
  <- [rest @ f : t, 0, y, x],
     [east @ f : t, 1, y, x-1] else [f : t, 2, y, x], [west @ f : t, 2, y, x+1] else [f : t, 1, y, x],
     [south @ f : t, 3, y-1, x] else [f : t, 4, y, x], [north @ f : t, 4, y+1, x] else [f : t, 3, y, x]
  -> [f : t+1, 0..4, y, x]
  {
    const float arrived[] = {rest, east, west, south, north}, share[] = {0.3f, 0.2f, 0.15f, 0.18f, 0.17f};
    const float dye = rest + east + west + south + north;
    for (int q = 0; q < 5; ++q) f(q) = arrived[q] + 1.2f * (share[q] * dye - arrived[q]);
  }
