// A seismic survey: shots near the surface send pressure waves into the ground, and a line of receivers records the
// echoes. Both may lie between the points of the grid. The script makes a layered ground, runs this graph and draws
// both outputs:
//   examples/seismic.py seismic.png
param DEPTH, WIDTH, T = 900, SHOT, SHOTS = 1;
param double spacing = 5, interval = 0.0008, frequency = 20;  // Metres, seconds and hertz.

// In points of the grid. Shot s is at SHOT + shot_offset + s * shot_gap, and receiver r at r + receiver_offset.
param double buried = 2, shot_offset = 0, shot_gap = 20, receiver_offset = 0;
require SHOT < WIDTH;

cpp {
#include "survey.hpp"
}

[float speed : z, x];
[float stiffness : z, x];
[float damping : z, x];
[float force : t, z, x] reduce +;
[float p : t, z, x];
[float heard : t, r];

env -> [speed : 0..<DEPTH, 0..<WIDTH];
env <- [snapshot @ p : T/2, 0..<DEPTH, 0..<WIDTH] else 0, [traces @ heard : 1..T, 0..<WIDTH];

(prepare : z, x) where 0 <= z < DEPTH, 0 <= x < WIDTH
  <- [speed : z, x] -> [stiffness : z, x], [damping : z, x]
  {
    stiffness = stiffness_of(speed * interval / spacing);
    damping = damping_at(std::min({x, WIDTH - 1 - x, DEPTH - 1 - z}));
  }

// The range only bounds the points that a shot may touch. It costs those that it does touch.
(fire : t, s) where 1 <= t <= T, 0 <= s < SHOTS -> [force : t, 0..<DEPTH, 0..<WIDTH]
  {
    const double pulse = ricker_wavelet(t * interval * frequency);
    for_each_corner(buried, SHOT + shot_offset + s * shot_gap,
                    [&](double z, double x, double weight) { force(z, x) = weight * pulse; });
  }

(advance : t, z, x) where 1 <= t <= T, 0 <= z < DEPTH, 0 <= x < WIDTH
  <- [stiffness : z, x], [damping : z, x], [force : t, z, x] else 0,
     [old @ p : t-2, z, x] else 0, [c @ p : t-1, z, x] else 0,
     [up @ p : t-1, z-1, x] else 0, [down @ p : t-1, z+1, x] else 0,
     [left @ p : t-1, z, x-1] else 0, [right @ p : t-1, z, x+1] else 0
  -> [next @ p : t, z, x]
  { next = damping * (2 * c - damping * old + stiffness * (up + down + left + right - 4 * c) + force); }

// The last receiver may lie just beyond the grid, where the pressure is 0.
(listen : t, r) where 1 <= t <= T, 0 <= r < WIDTH <- [p : t, 0..<DEPTH, 0..WIDTH] else 0 -> [heard : t, r]
  {
    for_each_corner(buried, r + receiver_offset, [&](double z, double x, double weight) { heard += weight * p(z, x); });
  }
