// The values of typed parameters.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "io/element.hpp"
#include "model/signature.hpp"

namespace cnc {

struct TypedValue {
  alignas(Number) std::array<std::byte, sizeof(Number)> bytes{};
};

// The value given on the command line, or else the default. Throws UsageError if there is none that the type holds.
TypedValue typed_value(const Signature::Value& parameter, ElementType type, const std::optional<std::string>& given);

// The same, for a value from C++.
TypedValue typed_number(const Signature::Value& parameter, ElementType type, Number given);

}  // namespace cnc
