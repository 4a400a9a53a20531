// Device code: a std::complex that takes the place of the standard library's, and so must be included first.
//
// The library's is built on the compiler's `_Complex`, whose arithmetic nvcc leaves out without a trace: `a + b` gives
// `a`. This one has the same layout. It rounds as GCC 12 and its runtime library do on the CPU, and treats infinities
// as annex G of the C standard says.
#pragma once

#if defined(_GLIBCXX_COMPLEX) || defined(_LIBCPP_COMPLEX)
#error "<complex> was included before cnc/gpu_complex.hpp"
#endif
#define _GLIBCXX_COMPLEX 1
#define _LIBCPP_COMPLEX

#include <cfloat>
#include <cmath>
#include <sstream>
#include <type_traits>

#define CNC_ANYWHERE __host__ __device__ constexpr

namespace cnc::gpu::complex_detail {

// a + bi and c + di.
template <class T>
struct Operands {
  T a, b, c, d;
};

template <class T>
struct Parts {
  T x, y;
};

template <class T>
constexpr T infinity = static_cast<T>(INFINITY);

CNC_ANYWHERE bool is_nan(auto value) { return value != value; }
CNC_ANYWHERE auto magnitude(auto value) { return value < 0 ? -value : value; }
CNC_ANYWHERE bool is_infinite(auto value) { return magnitude(value) == infinity<decltype(value)>; }
CNC_ANYWHERE bool is_finite(auto value) { return magnitude(value) < infinity<decltype(value)>; }

// Keeps only the direction of an infinite number.
template <class T>
__host__ __device__ void shrink(T& real, T& imaginary) {
  real = std::copysign(is_infinite(real) ? T{1} : T{0}, real);
  imaginary = std::copysign(is_infinite(imaginary) ? T{1} : T{0}, imaginary);
}

template <class T>
__host__ __device__ Parts<T> infinite_product(Operands<T> of, Parts<T> plain) {
  auto [a, b, c, d] = of;
  const bool left = is_infinite(a) || is_infinite(b);
  const bool right = is_infinite(c) || is_infinite(d);
  const bool overflows = is_infinite(a * c) || is_infinite(b * d) || is_infinite(a * d) || is_infinite(b * c);
  if (!left && !right && !overflows) return plain;
  if (left) shrink(a, b);
  if (right) shrink(c, d);
  const auto number = [](T part) { return is_nan(part) ? T{0} : part; };
  return {infinity<T> * (number(a) * number(c) - number(b) * number(d)),
          infinity<T> * (number(a) * number(d) + number(b) * number(c))};
}

template <class T>
CNC_ANYWHERE Parts<T> product(Operands<T> of) {
  static_assert(std::is_floating_point_v<T>);
  const Parts<T> plain{of.a * of.c - of.b * of.d, of.a * of.d + of.b * of.c};
  return is_nan(plain.x) && is_nan(plain.y) ? infinite_product(of, plain) : plain;
}

template <class T>
__host__ __device__ Parts<T> extreme_quotient(Operands<T> of, Parts<T> plain) {
  auto [a, b, c, d] = of;
  if (c == 0 && d == 0) return {std::copysign(T{infinity<T>}, c) * a, std::copysign(T{infinity<T>}, c) * b};
  const bool grows = (is_infinite(a) || is_infinite(b)) && is_finite(c) && is_finite(d);
  const bool vanishes = (is_infinite(c) || is_infinite(d)) && is_finite(a) && is_finite(b);
  if (!grows && !vanishes) return plain;
  grows ? shrink(a, b) : shrink(c, d);
  const T size = grows ? T{infinity<T>} : T{0};
  return {size * (a * c + b * d), size * (b * c - a * d)};
}

// Doubles have room for all that floats can make.
CNC_ANYWHERE Parts<float> plain_quotient(const Operands<float>& of) {
  const auto [a, b, c, d] = Operands<double>{of.a, of.b, of.c, of.d};
  const double divisor = c * c + d * d;
  return {static_cast<float>((a * c + b * d) / divisor), static_cast<float>((b * c - a * d) / divisor)};
}

// Smith's method, after scaling operands that are near either end of the range.
CNC_ANYWHERE Parts<double> plain_quotient(Operands<double>& of) {
  constexpr double huge = DBL_MAX / 2;
  constexpr double large = huge * DBL_EPSILON;
  const auto scale = [&](double factor) { of = {of.a * factor, of.b * factor, of.c * factor, of.d * factor}; };
  const bool steep = magnitude(of.c) < magnitude(of.d);
  const double& major = steep ? of.d : of.c;
  if (magnitude(major) >= huge) scale(0.5);
  const auto is_lopsided = [&](double small, double other) {
    return magnitude(small) < DBL_MIN && magnitude(other) < large && magnitude(major) < large;
  };
  if (magnitude(major) < DBL_EPSILON || is_lopsided(of.a, of.b) || is_lopsided(of.b, of.a)) scale(1 / DBL_EPSILON);

  const double minor = steep ? of.c : of.d;
  const double ratio = minor / major;
  const double divisor = minor * ratio + major;
  const auto by_ratio = [&](double part) { return magnitude(ratio) > DBL_MIN ? part * ratio : minor * (part / major); };
  if (steep) return {(by_ratio(of.a) + of.b) / divisor, (by_ratio(of.b) - of.a) / divisor};
  return {(of.a + by_ratio(of.b)) / divisor, (of.b - by_ratio(of.a)) / divisor};
}

template <class T>
CNC_ANYWHERE Parts<T> quotient(Operands<T> of) {
  const Parts<T> plain = plain_quotient(of);
  return is_nan(plain.x) && is_nan(plain.y) ? extreme_quotient(of, plain) : plain;
}

}  // namespace cnc::gpu::complex_detail

namespace std {

template <class T>
class complex {
 public:
  using value_type = T;

  CNC_ANYWHERE complex(T real = T(), T imaginary = T()) : x_(real), y_(imaginary) {}

  template <class U>
  __host__ __device__ explicit(sizeof(U) > sizeof(T)) constexpr complex(const complex<U>& z)
      : x_(static_cast<T>(z.real())), y_(static_cast<T>(z.imag())) {}

  CNC_ANYWHERE T real() const { return x_; }
  CNC_ANYWHERE T imag() const { return y_; }
  CNC_ANYWHERE void real(T value) { x_ = value; }
  CNC_ANYWHERE void imag(T value) { y_ = value; }

  CNC_ANYWHERE complex& operator=(T value) { return set(value, T()); }
  CNC_ANYWHERE complex& operator+=(T value) { return set(x_ + value, y_); }
  CNC_ANYWHERE complex& operator-=(T value) { return set(x_ - value, y_); }
  CNC_ANYWHERE complex& operator*=(T value) { return set(x_ * value, y_ * value); }
  CNC_ANYWHERE complex& operator/=(T value) { return set(x_ / value, y_ / value); }

  template <class U>
  CNC_ANYWHERE complex& operator=(const complex<U>& z) {
    return set(z.real(), z.imag());
  }
  template <class U>
  CNC_ANYWHERE complex& operator+=(const complex<U>& z) {
    return set(x_ + z.real(), y_ + z.imag());
  }
  template <class U>
  CNC_ANYWHERE complex& operator-=(const complex<U>& z) {
    return set(x_ - z.real(), y_ - z.imag());
  }
  template <class U>
  CNC_ANYWHERE complex& operator*=(const complex<U>& z) {
    const auto parts = cnc::gpu::complex_detail::product<T>({x_, y_, T(z.real()), T(z.imag())});
    return set(parts.x, parts.y);
  }
  template <class U>
  CNC_ANYWHERE complex& operator/=(const complex<U>& z) {
    const auto parts = cnc::gpu::complex_detail::quotient<T>({x_, y_, T(z.real()), T(z.imag())});
    return set(parts.x, parts.y);
  }

 private:
  CNC_ANYWHERE complex& set(auto real, auto imaginary) {
    x_ = static_cast<T>(real);
    y_ = static_cast<T>(imaginary);
    return *this;
  }

  T x_;
  T y_;
};

// clang-format off
template <class T> CNC_ANYWHERE complex<T> operator+(const complex<T>& z) { return z; }
template <class T> CNC_ANYWHERE complex<T> operator-(const complex<T>& z) { return {-z.real(), -z.imag()}; }
template <class T> CNC_ANYWHERE complex<T> operator+(complex<T> z, const complex<T>& w) { return z += w; }
template <class T> CNC_ANYWHERE complex<T> operator-(complex<T> z, const complex<T>& w) { return z -= w; }
template <class T> CNC_ANYWHERE complex<T> operator*(complex<T> z, const complex<T>& w) { return z *= w; }
template <class T> CNC_ANYWHERE complex<T> operator/(complex<T> z, const complex<T>& w) { return z /= w; }
template <class T> CNC_ANYWHERE complex<T> operator+(complex<T> z, const T& x) { return z += x; }
template <class T> CNC_ANYWHERE complex<T> operator-(complex<T> z, const T& x) { return z -= x; }
template <class T> CNC_ANYWHERE complex<T> operator*(complex<T> z, const T& x) { return z *= x; }
template <class T> CNC_ANYWHERE complex<T> operator/(complex<T> z, const T& x) { return z /= x; }
template <class T> CNC_ANYWHERE complex<T> operator+(const T& x, complex<T> z) { return z += x; }
template <class T> CNC_ANYWHERE complex<T> operator-(const T& x, const complex<T>& z) { return -z + x; }
template <class T> CNC_ANYWHERE complex<T> operator*(const T& x, complex<T> z) { return z *= x; }
template <class T> CNC_ANYWHERE complex<T> operator/(const T& x, const complex<T>& z) { return complex<T>(x) / z; }
template <class T> CNC_ANYWHERE bool operator==(const complex<T>& z, const T& x) { return z == complex<T>(x); }
template <class T> CNC_ANYWHERE bool operator==(const complex<T>& z, const complex<T>& w) {
  return z.real() == w.real() && z.imag() == w.imag();
}

template <class T> CNC_ANYWHERE T real(const complex<T>& z) { return z.real(); }
template <class T> CNC_ANYWHERE T imag(const complex<T>& z) { return z.imag(); }
template <class T> CNC_ANYWHERE T norm(const complex<T>& z) { return z.real() * z.real() + z.imag() * z.imag(); }
template <class T> CNC_ANYWHERE complex<T> conj(const complex<T>& z) { return {z.real(), -z.imag()}; }
template <class T> __host__ __device__ T abs(const complex<T>& z) { return std::hypot(z.real(), z.imag()); }
template <class T> __host__ __device__ T arg(const complex<T>& z) { return std::atan2(z.imag(), z.real()); }
// clang-format on

template <class T>
__host__ __device__ complex<T> polar(const T& length, const T& angle = T()) {
  return {length * std::cos(angle), length * std::sin(angle)};
}

template <class T>
__host__ __device__ complex<T> exp(const complex<T>& z) {
  using cnc::gpu::complex_detail::is_finite;
  using cnc::gpu::complex_detail::is_infinite;
  const T length = std::exp(z.real());
  if (z.imag() == 0) return {length, z.imag()};
  if (is_infinite(z.real()) && !is_finite(z.imag())) return {length, z.real() < 0 ? T() : z.imag() - z.imag()};
  if (!is_infinite(length)) return polar(length, z.imag());
  const T root = std::exp(z.real() / 2);  // A part may be finite although the length is not.
  return polar(root, z.imag()) * root;
}

// Only for the functions of a `cpp` block that stay on the host. nvcc refuses a body that calls one of these.
// clang-format off
#define CNC_ON_HOST(name) template <class T> complex<T> name(const complex<T>&);
CNC_ON_HOST(sqrt) CNC_ON_HOST(log) CNC_ON_HOST(log10) CNC_ON_HOST(proj)
CNC_ON_HOST(sin) CNC_ON_HOST(cos) CNC_ON_HOST(tan) CNC_ON_HOST(asin) CNC_ON_HOST(acos) CNC_ON_HOST(atan)
CNC_ON_HOST(sinh) CNC_ON_HOST(cosh) CNC_ON_HOST(tanh) CNC_ON_HOST(asinh) CNC_ON_HOST(acosh) CNC_ON_HOST(atanh)
#undef CNC_ON_HOST
template <class T, class U> complex<T> pow(const complex<T>&, const U&);
template <class T> complex<T> pow(const T&, const complex<T>&);
template <class T> ostream& operator<<(ostream&, const complex<T>&);
// clang-format on

}  // namespace std

#undef CNC_ANYWHERE
