// What seismic.cnc and gradient.cnc share.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>

inline double ricker_wavelet(double cycles) {
  const double square = M_PI * M_PI * (cycles - 1) * (cycles - 1);
  return (1 - 2 * square) * std::exp(-square);
}

// Calls visit(z, x, weight) for the points of the grid around a place, with the weights of bilinear interpolation.
void for_each_corner(double z, double x, const auto& visit) {
  const double top = std::floor(z), left = std::floor(x);
  for (const double row : {top, top + 1}) {
    for (const double column : {left, left + 1}) {
      const double weight = (1 - std::abs(z - row)) * (1 - std::abs(x - column));
      if (weight > 0) visit(row, column, weight);
    }
  }
}

inline double stiffness_of(double courant) {
  if (!(courant * courant <= 0.5)) throw std::domain_error("the interval is too long for this speed");
  return courant * courant;
}

// The surface reflects. A sponge along the sides and the bottom stands for ground without end.
inline double damping_at(double distance_from_edge) {
  const double into_sponge = std::max(0.0, 1 - distance_from_edge / 40);
  return 1 - 0.15 * into_sponge * into_sponge;
}
