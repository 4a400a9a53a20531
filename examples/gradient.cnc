// How the misfit of the survey in seismic.cnc changes with the speed at each point of the ground. The wave p runs
// forwards. The receivers' errors then drive the wave q backwards in time, which meets every step of p on its way.
// `observed` takes the traces of seismic.cnc, and a long survey needs --memory. This tries it on noise:
//   cncc run examples/gradient.cnc DEPTH=40 WIDTH=60 T=50 SHOT=30 --in speed=random --in observed=random
param DEPTH, WIDTH, T, SHOT, SHOTS = 1;
param double spacing = 5, interval = 0.0008, frequency = 20;
param double buried = 2, shot_offset = 0, shot_gap = 20, receiver_offset = 0;
require SHOT < WIDTH;

cpp {
#include "survey.hpp"
}

[double speed : z, x];
[double observed : t, r];
[double stiffness : z, x];
[double damping : z, x];
[double force : t, z, x] reduce +;
[double p : t, z, x];
[double error : t, r];
[double misfit] reduce +;
[double echo : t, x] reduce +;
[double coupling : z];
[double q : t, z, x];
[double overlap : z, x] reduce +;
[double gradient : z, x];

env -> [speed : 0..<DEPTH, 0..<WIDTH], [observed : 1..T, 0..<WIDTH];
env <- [misfit] else 0, [gradient : 0..<DEPTH, 0..<WIDTH];

(prepare : z, x) where 0 <= z < DEPTH, 0 <= x < WIDTH <- [speed : z, x] -> [stiffness : z, x], [damping : z, x]
  {
    stiffness = stiffness_of(speed * interval / spacing);
    damping = damping_at(std::min({x, WIDTH - 1 - x, DEPTH - 1 - z}));
  }

(fire : t, s) where 1 <= t <= T, 0 <= s < SHOTS -> [force : t, 0..<DEPTH, 0..<WIDTH]
  {
    const double pulse = ricker_wavelet(t * interval * frequency);
    for_each_corner(buried, SHOT + shot_offset + s * shot_gap,
                    [&](double z, double x, double weight) { force(z, x) = weight * pulse; });
  }

(advance : t, z, x) where 1 <= t <= T, 0 <= z < DEPTH, 0 <= x < WIDTH
  <- [stiffness : z, x], [damping : z, x], [force : t, z, x] else 0, [old @ p : t-2, z, x] else 0,
     [row @ p : t-1, z, x-1..x+1] else 0, [column @ p : t-1, z-1..z+1, x] else 0
  -> [p : t, z, x]
  {
    const double curvature = column(z-1) + column(z+1) + row(x-1) + row(x+1) - 4 * row(x);
    p = damping * (2 * row(x) - damping * old + stiffness * curvature + force);
  }

(compare : t, r) where 1 <= t <= T, 0 <= r < WIDTH
  <- [p : t, 0..<DEPTH, 0..WIDTH] else 0, [observed : t, r] -> [error : t, r], [misfit]
  {
    error = -observed;
    for_each_corner(buried, r + receiver_offset, [&](double z, double x, double weight) { error += weight * p(z, x); });
    misfit = error * error / 2;
  }

// Each error goes back to the points that its receiver heard, with the same weights.
(answer : t, r) where 1 <= t <= T, 0 <= r < WIDTH <- [error : t, r] -> [echo : t, 0..WIDTH]
  { for_each_corner(0, r + receiver_offset, [&](double, double x, double weight) { echo(x) = weight * error; }); }

(couple : z) where 0 <= z < DEPTH -> [coupling : z] { coupling = std::max(0.0, 1 - std::abs(z - buried)); }

// q is the misfit's derivative by p, times the damping and the stiffness. That makes it obey the same equation.
(retreat : t, z, x) where 1 <= t <= T, 0 <= z < DEPTH, 0 <= x < WIDTH
  <- [stiffness : z, x], [damping : z, x], [coupling : z], [echo : t, x] else 0, [old @ q : t+2, z, x] else 0,
     [row @ q : t+1, z, x-1..x+1] else 0, [column @ q : t+1, z-1..z+1, x] else 0
  -> [q : t, z, x]
  {
    const double curvature = column(z-1) + column(z+1) + row(x-1) + row(x+1) - 4 * row(x);
    q = damping * (2 * row(x) - damping * old + stiffness * (curvature + coupling * echo));
  }

(meet : t, z, x) where 1 <= t <= T, 0 <= z < DEPTH, 0 <= x < WIDTH
  <- [q : t, z, x], [row @ p : t-1, z, x-1..x+1] else 0, [column @ p : t-1, z-1..z+1, x] else 0
  -> [overlap : z, x]
  { overlap = q * (column(z-1) + column(z+1) + row(x-1) + row(x+1) - 4 * row(x)); }

(scale : z, x) where 0 <= z < DEPTH, 0 <= x < WIDTH <- [overlap : z, x] else 0, [speed : z, x] -> [gradient : z, x]
  { gradient = 2 * overlap / speed; }
