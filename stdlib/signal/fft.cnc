// The discrete Fourier transform of N = 2^L points, with the signs and the scale of NumPy's fft and ifft.
type Real = double;
type Complex = std::complex<Real>;
param N;
param bool inverse = false;
require N >= 1;
require { N > 0 && (N & (N - 1)) == 0 } "the length must be a power of two";
let L = { std::countr_zero(std::uint64_t(N)) };
let H = N / 2;
require N <= 2 * H or L == 0;

cpp {
#include <bit>
#include <numbers>
}

[Complex z : s, i];
[Complex root : k];
[Complex spectrum : i];

env -> [signal @ z : 0, 0..<N];
env <- [spectrum : 0..<N];

(turn : k) where 0 <= k < H -> [root : k]
  { root = Complex(std::polar(1.0, (inverse ? 1 : -1) * std::numbers::pi * k / H)); }

// Every round pairs the same places. The product is spelled out, since that of std::complex tests for infinities.
(butterfly : s, k) where 0 <= s < L, 0 <= k < H
  <- [a @ z : s, k], [b @ z : s, k+H], [root : 0..k] -> [even @ z : s+1, 2*k], [odd @ z : s+1, 2*k+1]
  {
    const Complex d = a - b, w = root(k >> s << s);
    even = a + b;
    odd = {d.real() * w.real() - d.imag() * w.imag(), d.real() * w.imag() + d.imag() * w.real()};
  }

// The rounds leave each value at the index whose bits are those of its own, reversed.
(reorder : i) where 0 <= i < N <- [z : L, 0..<N] -> [spectrum : i]
  {
    std::int64_t reversed = 0;
    for (int bit = 0; bit < L; ++bit) reversed = 2 * reversed + (i >> bit & 1);
    spectrum = inverse ? z(reversed) / Real(N) : z(reversed);
  }
