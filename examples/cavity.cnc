// The flow in a square box whose lid slides, by Chorin's projection on a staggered grid, until it is steady.
// Each time step has a pressure solve that stops by itself. `deviation` is the largest difference from the centre-line
// velocities for Re = 100 in Tables I and II of Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), 387-411.
//
//   cncc run examples/cavity.cnc
param N = 48, T = 1000000;
param double Re = 100, tolerance = 1e-3;  // Steady means that no velocity changes faster than this.
require N >= 4, N % 2 == 0;
require { Re > 0 } "the Reynolds number must be positive";
let double h = { 1.0 / N };
let double dt = { 0.9 * std::min({h * h * Re / 4, 2 / Re, h}) };

cpp {
struct Published { double y, u, x, v; };

constexpr std::array<Published, 15> ghia{{
    {0.9766, 0.84123, 0.9688, -0.05906},  {0.9688, 0.78871, 0.9609, -0.07391},  {0.9609, 0.73722, 0.9531, -0.08864},
    {0.9531, 0.68717, 0.9453, -0.10313},  {0.8516, 0.23151, 0.9063, -0.16914},  {0.7344, 0.00332, 0.8594, -0.22445},
    {0.6172, -0.13641, 0.8047, -0.24533}, {0.5000, -0.20581, 0.5000, 0.05454},  {0.4531, -0.21090, 0.2344, 0.17527},
    {0.2813, -0.15662, 0.2266, 0.17507},  {0.1719, -0.10150, 0.1563, 0.16077},  {0.1016, -0.06434, 0.0938, 0.12317},
    {0.0703, -0.04775, 0.0781, 0.10890},  {0.0625, -0.04192, 0.0703, 0.10091},  {0.0547, -0.03717, 0.0625, 0.09233}}};

// Between the centres of a line of n cells.
inline double interpolated(const auto& line, std::int64_t n, double place) {
  const double cells = place * n - 0.5;
  const auto below = std::clamp(static_cast<std::int64_t>(cells), std::int64_t{0}, n - 2);
  return line(below) + (cells - below) * (line(below + 1) - line(below));
}
}

// Cell (y, x) has u on its left side and v on its lower side. Those on the walls are zero, and do not exist.
[double u : t, y, x];
[double v : t, y, x];
[double free_u : t, y, x];  // Before the pressure acts.
[double free_v : t, y, x];
[double outflow : t, y, x];
[double p : t, y, x];  // The pressure, times dt / h.
[double change : t] reduce max;
[double speed : y, x];
[double deviation] reduce max;

env <- [speed : 0..<N, 0..<N], [deviation];

<side : t, y, x> where 1 <= t <= T, 0 <= y < N, 1 <= x < N;
<floor : t, y, x> where 1 <= t <= T, 1 <= y < N, 0 <= x < N;
<side> :: (carry_u), (project_u);
<floor> :: (carry_v), (project_v);

(rest : y, x) where 0 <= y < N, 0 <= x < N -> [p : 0, y, x] { p = 0; }

(carry_u : t, y, x)
  <- [u : t-1, y-1..y+1, x-1..x+1] else 0, [v : t-1, y..y+1, x-1..x] else 0 -> [free_u : t, y, x]
  {
    const double c = u(y, x), w = u(y, x-1), e = u(y, x+1);
    const double s = y == 0 ? -c : u(y-1, x), n = y == N - 1 ? 2 - c : u(y+1, x);
    const double carried = (c + e) * (c + e) - (c + w) * (c + w) + (c + n) * (v(y+1, x-1) + v(y+1, x))
                           - (c + s) * (v(y, x-1) + v(y, x));
    free_u = c + dt * N * ((w + e + s + n - 4 * c) * N / Re - carried / 4);
  }

(carry_v : t, y, x)
  <- [v : t-1, y-1..y+1, x-1..x+1] else 0, [u : t-1, y-1..y, x..x+1] else 0 -> [free_v : t, y, x]
  {
    const double c = v(y, x), s = v(y-1, x), n = v(y+1, x);
    const double w = x == 0 ? -c : v(y, x-1), e = x == N - 1 ? -c : v(y, x+1);
    const double carried = (c + n) * (c + n) - (c + s) * (c + s) + (c + e) * (u(y-1, x+1) + u(y, x+1))
                           - (c + w) * (u(y-1, x) + u(y, x));
    free_v = c + dt * N * ((w + e + s + n - 4 * c) * N / Re - carried / 4);
  }

(balance : t, y, x) where 1 <= t <= T, 0 <= y < N, 0 <= x < N
  <- [free_u : t, y, x..x+1] else 0, [free_v : t, y..y+1, x] else 0 -> [outflow : t, y, x]
  { outflow = free_u(x+1) - free_u(x) + free_v(y+1) - free_v(y); }

use (solve : t) = "pressure.cnc"
  (outflow = [outflow : t, 0..<N, 0..<N], guess = [p : t-1, 0..<N, 0..<N], pressure = [p : t, 0..<N, 0..<N])
  where 1 <= t <= T;

(project_u : t, y, x)
  <- [free_u : t, y, x], [p : t, y, x-1..x], [old @ u : t-1, y, x] else 0 -> [u : t, y, x], [change : t]
  { u = free_u - (p(x) - p(x-1)); change = abs(u - old); }

(project_v : t, y, x) <- [free_v : t, y, x], [p : t, y-1..y, x] -> [v : t, y, x]
  { v = free_v - (p(y) - p(y-1)); }

stop T where T > 0, T % 10 == 0 <- [change : T] { return !(change > tolerance * dt); }

// The lid is the first row of the picture.
(show : y, x) where 0 <= y < N, 0 <= x < N
  <- [u : T, y, x..x+1] else 0, [v : T, y..y+1, x] else 0 -> [speed : N-1-y, x]
  { speed = hypot(u(x) + u(x+1), v(y) + v(y+1)) / 2; }

(compare : k) where 0 <= k < 15 <- [u : T, 0..<N, N/2] else 0, [v : T, N/2, 0..<N] else 0 -> [deviation]
  { deviation = std::max(abs(interpolated(u, N, ghia[k].y) - ghia[k].u), abs(interpolated(v, N, ghia[k].x) - ghia[k].v)); }
