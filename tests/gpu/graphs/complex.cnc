// Complex arithmetic on ordinary numbers, on numbers of any magnitude, and on zeros, infinities and NaNs.
param N;

cpp {
#include <numbers>

using Z = std::complex<double>;
using Small = std::complex<float>;

inline Z only_on_host(Z z) { return std::pow(std::sqrt(z), 3); }

template <class T>
CNC_DEVICE T number(std::uint64_t seed, std::int64_t kind) {
  using Limits = std::numeric_limits<T>;
  for (int round = 0; round < 3; ++round) seed = (seed ^ seed >> 29) * 0x9E3779B97F4A7C15U + 1;
  const T fraction = (seed & 1 ? T(-1) : T(1)) * (1 + T(seed >> 11) / T(1ULL << 53));
  const int reach = sizeof(T) == 8 ? 1075 : 150;
  const int choice = seed >> 1 & 1023;
  if (kind == 0) return fraction;
  if (kind == 1) return std::ldexp(fraction, static_cast<int>(seed >> 20 & 0xFFFF) % (2 * reach) - reach);
  const T sizes[] = {0, 1, Limits::infinity(), Limits::quiet_NaN(), Limits::max() / 2, Limits::min(), Limits::min() / 64};
  return fraction * sizes[choice % 7];
}

// The bits of a NaN may differ between processors.
template <class T>
CNC_DEVICE Z comparable(std::complex<T> z) {
  return {std::isnan(z.real()) ? 12345.0 : z.real(), std::isnan(z.imag()) ? 12345.0 : z.imag()};
}

template <class T>
CNC_DEVICE Z operation(std::int64_t which, std::int64_t i) {
  const std::complex<T> z{number<T>(4 * i, i % 3), number<T>(4 * i + 1, i % 3)};
  const std::complex<T> w{number<T>(4 * i + 2, i % 3), number<T>(4 * i + 3, i % 3)};
  const T x = w.real();
  const std::complex<T> results[] = {z + w, z - w, z * w, z / w, z + x, x - z, z * x, z / x, x / z,
                                     std::conj(-z), {std::norm(z), T(z == w || z != x)}};
  return comparable(results[which]);
}
}

[Z exact : i, which];
[Small wave : t, i];
[Z turned : i];
[Z root : i];

env <- [exact : 0..<N, 0..21], [wave : 9, 0..<N], [turned : 0..<N], [root : 0..1];

(calculate : i, which) where 0 <= i < N, 0 <= which <= 21 -> [exact : i, which]
  { exact = which < 11 ? operation<double>(which, i) : operation<float>(which - 11, i); }

(spread : t, i) where 0 <= t <= 9, 0 <= i < N <- [old @ wave : t-1, i-1..i+1] else { Small(i % 7, 1) } -> [wave : t, i]
  { wave = old(i) + Small(0, 0.25f) * (old(i-1) - 2.0f * old(i) + old(i+1)); }

(turn : i) where 0 <= i < N <- [wave : 9, 0..<N] -> [turned : i]
  {
    const Z z = wave(N - 1 - i);
    turned = std::exp(z / 4.0) + std::polar(abs(z), std::arg(z) + std::numbers::pi / 3);
  }

(extract : i) where 0 <= i <= 1 -> [root : i] { root = std::sqrt(Z(i, 2)); }
