// Each line fails unless an unqualified name does what its `std::` one does, or is the graph's own.
cpp {
#define SAME(name, ...) \
  static_assert(std::is_same_v<decltype(name(__VA_ARGS__)), decltype(std::name(__VA_ARGS__))>); \
  if (name(__VA_ARGS__) != std::name(__VA_ARGS__)) throw std::logic_error(#name)

template <class T>
void check_reals(T x, T y) {
  SAME(abs, -x); SAME(fabs, -x); SAME(sqrt, x); SAME(cbrt, x); SAME(exp, x); SAME(log, x); SAME(sin, x); SAME(erf, x);
  SAME(floor, y); SAME(round, y); SAME(llround, y); SAME(tgamma, x); SAME(ldexp, x, 3); SAME(pow, x, y); SAME(pow, x, 2);
  SAME(atan2, x, y); SAME(fmax, x, y); SAME(fmod, y, x); SAME(nextafter, x, y); SAME(fma, x, y, x); SAME(hypot, x, y);
  SAME(hypot, x, y, x); SAME(isnan, x); SAME(isinf, x); SAME(isfinite, x); SAME(signbit, -x); SAME(isless, x, y);
  T whole;
  int exponent;
  SAME(modf, y, &whole); SAME(frexp, y, &exponent);
  const std::complex<T> z(x, y);
  SAME(abs, z); SAME(sqrt, z); SAME(pow, z, x); SAME(conj, z); SAME(norm, z);
}

using real = double;
constexpr real beta = 2;
inline double lerp(double t, double from, double to) { return from + t * (to - from); }
inline float tan(float) { return 7; }
template <class T> T cosh(T) { return 8; }
inline bool signbit(int) { return true; }
}

[long wide];
[double absent];
[double half];
[double own];

env <- [wide], [half], [own];

(reals) <- [x @ absent] else { abs(-0.5) } -> [floor @ half]
  {
    check_reals<float>(0.3, 2.7);
    check_reals<double>(0.3, 2.7);
    check_reals<long double>(0.3L, 2.7L);
    floor = abs(-x);
  }

(integers) -> [wide] { wide = abs(-(1L << 40)) + div(1L << 40, 2).quot + abs(short{-1}); }

(mine) -> [own] { own = lerp(0.5f, 2.0f, 4.0f) + tan(0.0f) + cosh(0.0f) + signbit(1) + beta; }
