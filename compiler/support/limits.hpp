// What cncc refuses at once, so that no source keeps it busy. docs/language.md lists the same numbers.
#pragma once

#include <cstddef>

namespace cncc::limits {

constexpr std::size_t source_bytes = std::size_t{1} << 20;  // Of one file.
constexpr std::size_t nesting = 64;                         // Of parentheses and unary operators.
constexpr std::size_t expression_terms = 512;
constexpr std::size_t dimensions = 8;  // Tag variables of a step, and indices of an item.
constexpr std::size_t sizes = 32;
constexpr std::size_t steps = 1000;         // With those of used files.
constexpr std::size_t step_accesses = 256;  // The items that one step's reads and writes name.
constexpr std::size_t uses = 256;           // At all depths together.
constexpr std::size_t errors_shown = 50;

}  // namespace cncc::limits
