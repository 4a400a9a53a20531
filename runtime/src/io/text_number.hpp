// One number, as NumPy, Fortran or a spreadsheet writes it.
#pragma once

#include <optional>
#include <string_view>

#include "io/element.hpp"

namespace cnc {

// The other of the two may separate thousands.
enum class DecimalMark : char { point = '.', comma = ',' };

// Rounds to a double unless `type`, for which the number is meant, has more digits or is an integer.
std::optional<Number> text_number(std::string_view cell, DecimalMark mark, ElementType type);

}  // namespace cnc
