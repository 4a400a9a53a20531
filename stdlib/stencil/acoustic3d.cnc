// Acoustic waves through a medium whose speed varies, with central differences of any even ORDER in space.
// `courant` is the cells that a wave crosses in one step, at each place. The pressure outside is zero.
type Real = double;
const ORDER = 8;
const R = ORDER / 2;
param X, Y, Z, T = 50;
require ORDER >= 2, ORDER % 2 == 0;

cpp {
// The weights of the second derivative, from the centre outwards.
template <class Number, int Radius>
constexpr std::array<Number, Radius + 1> second_derivative_weights() {
  std::array<Number, Radius + 1> weights{};
  double centre = 0;
  double ratio = -1;
  for (int k = 1; k <= Radius; ++k) {
    ratio *= -static_cast<double>(Radius - k + 1) / (Radius + k);
    weights[k] = static_cast<Number>(2 * ratio / (k * k));
    centre -= 4 * ratio / (k * k);
  }
  weights[0] = static_cast<Number>(centre);
  return weights;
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
    constexpr auto weights = second_derivative_weights<Real, R>();
    Real curvature = 3 * weights[0] * z(k);
#pragma GCC unroll 16
    for (int d = 1; d <= R; ++d) curvature += weights[d] * (x(i-d) + x(i+d) + y(j-d) + y(j+d) + z(k-d) + z(k+d));
    next = 2 * z(k) - old + courant * courant * curvature;
  }
