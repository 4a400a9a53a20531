#include "model/quantities.hpp"

#include <fmt/core.h>

#include <cmath>

namespace cnc {

std::string rounded(double number) {
  const int decimals = number > 0 ? 1 - static_cast<int>(std::floor(std::log10(number))) : 0;
  return fmt::format("{:.12g}", std::round(number * std::pow(10.0, decimals)) / std::pow(10.0, decimals));
}

std::string exactly(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string byte_count(double bytes) {
  if (bytes < 1024) return exactly(std::llround(bytes), "byte");
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    bytes /= 1024;
    if (bytes < 1024) return fmt::format("{} {}", rounded(bytes), unit);
  }
  return rounded(bytes / 1024) + " TiB";
}

}  // namespace cnc
