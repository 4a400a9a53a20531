// What the C++ in a graph needs in every kind of generated file.
#pragma once

#include "cnc/borders.hpp"
#include "cnc/maths.hpp"
#include "cnc/unfused.hpp"

namespace cnc {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// An `else` value as an item. Where no cast exists, as for an array, it is a list of one element.
template <class Item, class Value>
[[gnu::always_inline]] constexpr Item converted(const Value& value) {
  if constexpr (requires { static_cast<Item>(value); }) {
    return static_cast<Item>(value);
  } else {
    return Item{value};
  }
}

#pragma GCC diagnostic pop

}  // namespace cnc
