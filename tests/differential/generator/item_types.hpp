// The types of random items. The reference holds any value as its bytes, in 64 bits.
#pragma once

#include <cstdint>
#include <string>

#include "differential/generator/dice.hpp"

namespace cncc::test {

// A pair is a complex number or a struct of two floats. Any other type is an unsigned integer.
std::string random_type(Dice& dice, bool wants_pair);

bool is_pair(const std::string& type);
int byte_count(const std::string& type);

// As a .npy header has it.
std::string numpy_type(const std::string& type);

// What a body makes of a hash, and what a fallback makes of a number.
std::uint64_t value_of_hash(const std::string& type, std::uint64_t hash);
std::uint64_t value_of_number(const std::string& type, std::int64_t number);

// A pair times 0.6 + 0.8i, with each product rounded.
std::uint64_t turned(std::uint64_t pair);

// The C++ of `Pair`, and of the same operations: `bits(value)`, `pair_of<T>(hash)` and `turned(pair)`.
extern const char* const pair_source;

}  // namespace cncc::test
