// A seismic survey: a shot near the surface sends a pressure wave into the ground, and a line of receivers records
// the echoes. The script makes a layered ground, runs this graph and draws both outputs:
//   examples/seismic.py seismic.png
param DEPTH, WIDTH, T = 900, SHOT;
param double spacing = 5, interval = 0.0008, frequency = 20;  // Metres, seconds and hertz.
const BURIED = 2;  // Rows above the shot and the receivers.
require DEPTH > BURIED, SHOT < WIDTH;

cpp {
inline double ricker_wavelet(double cycles) {
  const double square = M_PI * M_PI * (cycles - 1) * (cycles - 1);
  return (1 - 2 * square) * std::exp(-square);
}
}

[float speed : z, x];
[float stiffness : z, x];
[float damping : z, x];
[float pulse : t];
[float p : t, z, x];

env -> [speed : 0..<DEPTH, 0..<WIDTH];
env <- [snapshot @ p : T/2, 0..<DEPTH, 0..<WIDTH] else 0, [traces @ p : 1..T, BURIED, 0..<WIDTH];

// The surface reflects. A sponge along the sides and the bottom stands for ground without end.
(prepare : z, x) where 0 <= z < DEPTH, 0 <= x < WIDTH
  <- [speed : z, x] -> [stiffness : z, x], [damping : z, x]
  {
    const double courant = speed * interval / spacing;
    if (!(courant * courant <= 0.5)) throw std::domain_error("the interval is too long for this speed");
    stiffness = courant * courant;
    const double into_sponge = std::max(0.0, 1 - std::min({x, WIDTH - 1 - x, DEPTH - 1 - z}) / 40.0);
    damping = 1 - 0.15 * into_sponge * into_sponge;
  }

(fire : t) where 1 <= t <= T -> [pulse : t] { pulse = ricker_wavelet(t * interval * frequency); }

(advance : t, z, x) where 1 <= t <= T, 0 <= z < DEPTH, 0 <= x < WIDTH
  <- [stiffness : z, x], [damping : z, x], [pulse : t] if z == BURIED and x == SHOT else 0,
     [old @ p : t-2, z, x] else 0, [c @ p : t-1, z, x] else 0,
     [up @ p : t-1, z-1, x] else 0, [down @ p : t-1, z+1, x] else 0,
     [left @ p : t-1, z, x-1] else 0, [right @ p : t-1, z, x+1] else 0
  -> [next @ p : t, z, x]
  { next = damping * (2 * c - damping * old + stiffness * (up + down + left + right - 4 * c) + pulse); }
