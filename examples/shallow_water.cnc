// A column of water collapses in a square basin with hard walls. Rusanov's scheme takes the longest step that the
// fastest wave allows, so no one knows beforehand how many steps reach the final time.
//
//   cncc run examples/shallow_water.cnc
param N = 300, T = 1000000000;
param double until = 0.25, cfl = 0.45, g = 9.81;  // The basin is one metre wide.
require N >= 1;
require { 0 < cfl && cfl <= 0.5 } "the scheme is stable only for a cfl above 0 and up to 0.5";
require { g > 0 && until >= 0 } "g must be positive, and the final time 0 or more";

cpp {
struct Water { double h, along, across; };  // The depth, and its products with the two velocities.

inline Water turned(Water w) { return {w.h, w.across, w.along}; }
inline Water reflected(Water w) { return {w.h, -w.along, w.across}; }
inline double wave_speed(Water w, double g) { return abs(w.along) / w.h + sqrt(g * w.h); }

// From a cell into the next one along.
inline Water flux(Water a, Water b, double g) {
  const double speed = std::max(wave_speed(a, g), wave_speed(b, g));
  const double ua = a.along / a.h, ub = b.along / b.h;
  return {(a.along + b.along - speed * (b.h - a.h)) / 2,
          (a.along * ua + b.along * ub + g / 2 * (a.h * a.h + b.h * b.h) - speed * (b.along - a.along)) / 2,
          (a.across * ua + b.across * ub - speed * (b.across - a.across)) / 2};
}

// What leaves the middle one of three cells. Beyond a wall lies the cell's own image.
inline Water loss(Water before, Water cell, Water after, bool is_first, bool is_last, double g) {
  const Water in = flux(is_first ? reflected(cell) : before, cell, g);
  const Water out = flux(cell, is_last ? reflected(cell) : after, g);
  return {out.h - in.h, out.along - in.along, out.across - in.across};
}
}

[Water water : t, y clamp 0..<N, x clamp 0..<N];
[double fastest : t] reduce max;
[double dt : t];
[double time : t];
[double depth : y, x];
[double volume] reduce +;

env <- [depth : 0..<N, 0..<N], [volume], [time : T] else 0;

(fill : y, x) where 0 <= y < N, 0 <= x < N -> [water : 0, y, x]
  { water = {hypot((x + 0.5) / N - 0.35, (y + 0.5) / N - 0.4) < 0.12 ? 1.0 : 0.5, 0, 0}; }

(survey : t, y, x) where 0 <= t < T, 0 <= y < N, 0 <= x < N <- [water : t, y, x] -> [fastest : t]
  { fastest = std::max(wave_speed(water, g), wave_speed(turned(water), g)); }

(tick : t) where 0 <= t < T <- [fastest : t], [now @ time : t] else 0 -> [dt : t], [time : t+1]
  {
    time = std::min(now + cfl / (N * fastest), until);
    dt = time - now;
  }

(flow : t, y, x) where 0 <= t < T, 0 <= y < N, 0 <= x < N
  <- [dt : t], [row @ water : t, y, x-1..x+1], [column @ water : t, y-1..y+1, x] -> [water : t+1, y, x]
  {
    const Water old = row(x);
    const Water a = loss(row(x-1), old, row(x+1), x == 0, x == N - 1, g);
    const Water b = turned(loss(turned(column(y-1)), turned(old), turned(column(y+1)), y == 0, y == N - 1, g));
    const double rate = dt * N;
    water = {old.h - rate * (a.h + b.h), old.along - rate * (a.along + b.along), old.across - rate * (a.across + b.across)};
  }

stop T <- [time : T] else 0 { return !(time < until); }

(show : y, x) where 0 <= y < N, 0 <= x < N <- [water : T, y, x] -> [depth : y, x], [volume]
  { depth = water.h; volume = water.h / (N * N); }
