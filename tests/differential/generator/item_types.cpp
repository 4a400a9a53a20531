#include "differential/generator/item_types.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace cncc::test {
namespace {

std::uint64_t pair_bits(float a, float b) { return std::bit_cast<std::uint64_t>(std::array{a, b}); }

}  // namespace

const char* const pair_source = R"(
struct Pair { float a, b; };
template <class T> uint64_t bits(const T& pair) { return __builtin_bit_cast(uint64_t, pair); }
template <class T> T pair_of(uint64_t hash) { return {float(hash & 0xffffff), float(hash >> 40U)}; }
inline Pair turned(Pair p) { return {p.a * 0.6f - p.b * 0.8f, p.b * 0.6f + p.a * 0.8f}; }
inline std::complex<float> turned(std::complex<float> z) { return z * std::complex(0.6f, 0.8f); }
)";

std::string random_type(Dice& dice, bool wants_pair) {
  if (wants_pair) return dice.one_of({"std::complex<float>", "Pair"});
  return dice.one_of({"uint64_t", "uint64_t", "uint32_t", "uint32_t", "uint16_t"});
}

bool is_pair(const std::string& type) { return !type.starts_with("uint"); }

int byte_count(const std::string& type) { return is_pair(type) ? 8 : std::stoi(type.substr(4)) / 8; }

std::string numpy_type(const std::string& type) {
  if (type == "Pair") return "[('a', '<f4'), ('b', '<f4')]";
  return fmt::format("'<{}{}'", is_pair(type) ? 'c' : 'u', byte_count(type));
}

std::uint64_t value_of_hash(const std::string& type, std::uint64_t hash) {
  if (is_pair(type)) return pair_bits(static_cast<float>(hash & 0xffffff), static_cast<float>(hash >> 40U));
  return hash & ~std::uint64_t{0} >> (64 - 8 * byte_count(type));
}

std::uint64_t value_of_number(const std::string& type, std::int64_t number) {
  return is_pair(type) ? pair_bits(static_cast<float>(number), 0) : value_of_hash(type, number);
}

std::uint64_t turned(std::uint64_t pair) {
  const auto [a, b] = std::bit_cast<std::array<float, 2>>(pair);
  return pair_bits(a * 0.6F - b * 0.8F, b * 0.6F + a * 0.8F);
}

}  // namespace cncc::test
