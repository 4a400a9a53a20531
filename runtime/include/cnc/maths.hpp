// The names of <cmath> without `std::`, for every number type.
//
// Outside `std` they are C's functions: `abs(-0.75)` takes an int, and `sqrt(x)` turns a float into a double. These
// overloads take the calls that C would get wrong. They are templates that lose every tie, so a graph's own function
// of the same name still wins. Complex arguments find `std` by themselves.
#pragma once

#include <cmath>
#include <cstdlib>
#include <limits>
#include <type_traits>

#ifdef __CUDACC__
#define CNC_MATHS __host__ __device__ constexpr
#else
#define CNC_MATHS [[gnu::always_inline]] constexpr
#endif

namespace cnc::maths_detail {

template <class... T>
concept Plain = (std::is_scalar_v<T> && ...);

template <class... T>
concept AnyLongDouble = (std::is_same_v<T, long double> || ...);

template <class T>
concept WideInteger = std::numeric_limits<T>::is_integer && sizeof(T) > sizeof(int);

// Arguments that need a conversion, and so lose to any function that takes numbers.
struct Float {
  template <class T>
    requires std::is_same_v<T, float>
  CNC_MATHS Float(T number) : value(number) {}
  float value;
};

struct Double {
  template <class T>
    requires(std::is_arithmetic_v<T> && !AnyLongDouble<T>)
  CNC_MATHS Double(T number) : value(static_cast<double>(number)) {}
  double value;
};

struct LongDouble {
  template <AnyLongDouble T>
  constexpr LongDouble(T number) : value(number) {}
  long double value;
};

}  // namespace cnc::maths_detail

namespace cnc::maths {

// C has the function for doubles.
#define CNC_BESIDE_C(name)                                                                             \
  template <class... T>                                                                                \
    requires maths_detail::Plain<T...> && requires(T... x) { std::name(x...); } &&                     \
             (maths_detail::AnyLongDouble<T...> || std::is_same_v<decltype(std::name(T{}...)), float>) \
  CNC_MATHS auto name(T... x) {                                                                        \
    return std::name(x...);                                                                            \
  }

// C has only a macro, which <cmath> removes.
#define CNC_IN_PLACE_OF_C(name)                                                 \
  template <class... T>                                                         \
    requires maths_detail::Plain<T...> && requires(T... x) { std::name(x...); } \
  CNC_MATHS auto name(T... x) {                                                 \
    return std::name(x...);                                                     \
  }

// C has nothing, so graphs often have their own, with other rounding or another order of arguments.
#define CNC_OF_THREE(name)                                                                        \
  CNC_MATHS float name(maths_detail::Float a, maths_detail::Float b, maths_detail::Float c) {     \
    return [](auto... x) { return std::name(x.value...); }(a, b, c);                              \
  }                                                                                               \
  template <class = void>                                                                         \
  CNC_MATHS double name(maths_detail::Double a, maths_detail::Double b, maths_detail::Double c) { \
    return [](auto... x) { return std::name(x.value...); }(a, b, c);                              \
  }                                                                                               \
  template <class = void>                                                                         \
  constexpr long double name(maths_detail::LongDouble a, long double b, long double c) {          \
    return [](auto... x) { return std::name(x...); }(a.value, b, c);                              \
  }

// clang-format off
CNC_BESIDE_C(acos) CNC_BESIDE_C(acosh) CNC_BESIDE_C(asin) CNC_BESIDE_C(asinh) CNC_BESIDE_C(atan) CNC_BESIDE_C(atan2)
CNC_BESIDE_C(atanh) CNC_BESIDE_C(cbrt) CNC_BESIDE_C(ceil) CNC_BESIDE_C(copysign) CNC_BESIDE_C(cos) CNC_BESIDE_C(cosh)
CNC_BESIDE_C(erf) CNC_BESIDE_C(erfc) CNC_BESIDE_C(exp) CNC_BESIDE_C(exp2) CNC_BESIDE_C(expm1) CNC_BESIDE_C(fabs)
CNC_BESIDE_C(fdim) CNC_BESIDE_C(floor) CNC_BESIDE_C(fma) CNC_BESIDE_C(fmax) CNC_BESIDE_C(fmin) CNC_BESIDE_C(fmod)
CNC_BESIDE_C(frexp) CNC_BESIDE_C(ilogb) CNC_BESIDE_C(ldexp) CNC_BESIDE_C(lgamma) CNC_BESIDE_C(llrint)
CNC_BESIDE_C(llround) CNC_BESIDE_C(log) CNC_BESIDE_C(log10) CNC_BESIDE_C(log1p) CNC_BESIDE_C(log2) CNC_BESIDE_C(logb)
CNC_BESIDE_C(lrint) CNC_BESIDE_C(lround) CNC_BESIDE_C(modf) CNC_BESIDE_C(nearbyint) CNC_BESIDE_C(nextafter)
CNC_BESIDE_C(nexttoward) CNC_BESIDE_C(pow) CNC_BESIDE_C(remainder) CNC_BESIDE_C(remquo) CNC_BESIDE_C(rint)
CNC_BESIDE_C(round) CNC_BESIDE_C(scalbln) CNC_BESIDE_C(scalbn) CNC_BESIDE_C(sin) CNC_BESIDE_C(sinh) CNC_BESIDE_C(sqrt)
CNC_BESIDE_C(tan) CNC_BESIDE_C(tanh) CNC_BESIDE_C(tgamma) CNC_BESIDE_C(trunc)

CNC_IN_PLACE_OF_C(fpclassify) CNC_IN_PLACE_OF_C(isfinite) CNC_IN_PLACE_OF_C(isgreater) CNC_IN_PLACE_OF_C(isgreaterequal)
CNC_IN_PLACE_OF_C(isinf) CNC_IN_PLACE_OF_C(isless) CNC_IN_PLACE_OF_C(islessequal) CNC_IN_PLACE_OF_C(islessgreater)
CNC_IN_PLACE_OF_C(isnan) CNC_IN_PLACE_OF_C(isnormal) CNC_IN_PLACE_OF_C(isunordered) CNC_IN_PLACE_OF_C(signbit)

CNC_OF_THREE(hypot) CNC_OF_THREE(lerp)

template <class... T>
  requires(sizeof...(T) == 2 && maths_detail::Plain<T...> &&
           (maths_detail::AnyLongDouble<T...> || (std::is_same_v<T, float> && ...)))
CNC_MATHS auto hypot(T... x) {
  return std::hypot(x...);
}
// clang-format on

template <class... T>
  requires(sizeof...(T) == 1 && (std::is_floating_point_v<T> && ...))
CNC_MATHS auto abs(T... x) {
  return std::abs(x...);
}

template <class... T>
  requires(sizeof...(T) == 1 && ((maths_detail::WideInteger<T> && std::numeric_limits<T>::is_signed) && ...))
CNC_MATHS auto abs(T... x) {
  return ((x < 0 ? -x : x), ...);
}

template <class... T>
  requires(sizeof...(T) == 1 && ((std::is_unsigned_v<T> && sizeof(T) >= sizeof(int)) && ...))
[[deprecated("an unsigned value is its own abs; for a distance, subtract signed values")]] CNC_MATHS auto abs(T... x) {
  return (x, ...);
}

template <class... T>
  requires(sizeof...(T) == 2 && (std::is_integral_v<T> && ...) && (maths_detail::WideInteger<T> || ...))
constexpr auto div(T... x) {
  return std::div(static_cast<long>(x)...);
}

#undef CNC_BESIDE_C
#undef CNC_IN_PLACE_OF_C
#undef CNC_OF_THREE
#undef CNC_MATHS

}  // namespace cnc::maths

using namespace cnc::maths;
