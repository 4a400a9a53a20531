// Acoustic waves through a medium whose speed varies, with central differences of any even ORDER in space.
// `courant` is the cells that a wave crosses in one step, at each place. The pressure outside is zero.
type Real = double;
const ORDER = 8;
const R = ORDER / 2;
param X, Y, Z, T = 50;
require ORDER >= 2, ORDER % 2 == 0;

cpp {
// The share of a cell at that distance in the second derivative.
constexpr double curvature_weight(int radius, int distance) {
  double centre = 0;
  double ratio = -1;
  for (int k = 1; k <= radius; ++k) {
    ratio *= -1.0 * (radius - k + 1) / (radius + k);
    if (k == distance) return 2 * ratio / (k * k);
    centre -= 4 * ratio / (k * k);
  }
  return centre;
}
}

[Real courant : i, j, k];
[Real u : t, i, j, k];

env -> [previous @ u : -1, 0..<X, 0..<Y, 0..<Z], [initial @ u : 0, 0..<X, 0..<Y, 0..<Z],
       [courant : 0..<X, 0..<Y, 0..<Z];
env <- [result @ u : T, 0..<X, 0..<Y, 0..<Z];

(advance : t, i, j, k) where 1 <= t <= T, 0 <= i < X, 0 <= j < Y, 0 <= k < Z
  <- [old @ u : t-2, i, j, k], [courant : i, j, k],
     [x @ u : t-1, i-R..i+R, j, k] else 0,
     [y @ u : t-1, i, j-R..j+R, k] else 0,
     [z @ u : t-1, i, j, k-R..k+R] else 0
  -> [next @ u : t, i, j, k]
  {
    constexpr auto weights = [] {
      std::array<Real, R + 1> all{};
      for (int d = 0; d <= R; ++d) all[d] = Real(curvature_weight(R, d));
      return all;
    }();
    Real curvature = 3 * weights[0] * z(k);
#pragma GCC unroll 16
    for (int d = 1; d <= R; ++d) curvature += weights[d] * (x(i-d) + x(i+d) + y(j-d) + y(j+d) + z(k-d) + z(k+d));
    next = 2 * z(k) - old + courant * courant * curvature;
  }
