// Counts and initialises the fields of a struct without knowing their names.
//
// In a braced list, a value that does not convert to a nested struct or array goes to its first element instead. So a
// list of values that convert only to fields reaches every field in order, however deep it lies.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace cnc::detail {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"

// What a braced list cannot look into.
template <class T>
concept Field =
    std::is_trivially_copyable_v<T> && (!std::is_aggregate_v<T> || std::is_union_v<T> || std::is_empty_v<T>);

template <class T>
constexpr bool is_character =
    std::is_same_v<T, char> || std::is_same_v<T, char8_t> || std::is_same_v<T, char32_t> || std::is_same_v<T, wchar_t>;

struct AnyField {
  template <Field T>
  operator T() const;
};

template <std::size_t, class T>
using Repeated = T;

template <class T, std::size_t... I>
constexpr bool takes_fields(std::index_sequence<I...> /*positions*/) {
  return requires { T{Repeated<I, AnyField>{}...}; };
}

// Bounds the time that a large struct adds to a build.
constexpr std::size_t most_fields = 256;

// 0 if T is not an aggregate, or has too many fields.
template <class T, std::size_t Low = 0, std::size_t High = (sizeof(T) < most_fields ? sizeof(T) : most_fields)>
constexpr std::size_t field_count() {
  constexpr std::size_t middle = (Low + High + 1) / 2;
  if constexpr (Field<T> || !std::is_class_v<T> || !std::is_aggregate_v<T>) {
    return 0;
  } else if constexpr (Low == High) {
    return takes_fields<T>(std::make_index_sequence<Low + 1>{}) ? 0 : Low;
  } else if constexpr (takes_fields<T>(std::make_index_sequence<middle>{})) {
    return field_count<T, middle, High>();
  } else {
    return field_count<T, Low, middle - 1>();
  }
}

// Makes a T at `place`, converting `source` once for each field.
template <class T, class Source>
void initialise(void* place, const Source& source) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    ::new (place) T{static_cast<const Repeated<I, Source>&>(source)...};
  }(std::make_index_sequence<field_count<T>()>{});
}

#pragma GCC diagnostic pop

}  // namespace cnc::detail
