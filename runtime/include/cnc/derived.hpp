// What generated code calls for `let` and `require` in C++, and for a `reduce` with the author's own function.
#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "cnc/least.hpp"
#include "cnc/view_index.hpp"

namespace cnc {

[[noreturn]] inline void refuse(const char* message) { throw std::runtime_error(message); }

template <class T>
Index derived_size(const char* name, T value) {
  if (is_index(value) && static_cast<Index>(value) >= 0) return static_cast<Index>(value);
  throw std::runtime_error(std::string("the size ") + name +
                           " must be a whole number, 0 or more, but its `let` gives " + std::to_string(value));
}

template <class T>
void store_derived(void* place, const T& value) {
  static_assert(std::is_trivially_copyable_v<T>, "the type of a `let` must be trivially copyable");
  static_assert(alignof(T) <= 64, "the type of a `let` must be aligned to at most 64 bytes");
  new (place) T(value);
}

template <class T, T (*Identity)(), T (*Combine)(const T&, const T&)>
struct Custom {
  using Value = T;
  [[gnu::always_inline]] static T identity() { return Identity(); }
  [[gnu::always_inline]] static T combine(const T& a, const T& b) { return Combine(a, b); }
};

}  // namespace cnc
