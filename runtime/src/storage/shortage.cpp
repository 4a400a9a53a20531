#include "storage/shortage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace cnc {

std::string Shortage::text() const {
  constexpr double gibibyte = 1 << 30;
  constexpr std::size_t most_named = 4;
  std::vector<std::pair<double, std::string>> holders;
  double kept = 0;
  for (const auto& [item, bytes] : by_item) {
    holders.emplace_back(bytes, item);
    kept += bytes;
  }
  // A tile that gathers a history asks for as much again, so less than half may still be the cause.
  if (kept <= total / 3) {
    if (beyond_pool) return "out of memory";
    return fmt::format("out of memory: the tiles need {:.3g} GiB; try a smaller --tile or --volume", total / gibibyte);
  }

  std::ranges::sort(holders, std::greater());
  std::vector<std::string> shares;
  for (const auto& [bytes, item] : holders) {
    if (shares.size() == most_named || (!shares.empty() && bytes < kept / 100)) break;
    shares.push_back(fmt::format("{:.3g} GiB of [{}]", bytes / gibibyte, item));
  }
  return fmt::format(
      "out of memory: the run needs at least {:.3g} GiB, to keep {} for steps that have yet to read them; use "
      "smaller sizes or more ranks, or let those steps read fewer old values",
      std::max(total, kept) / gibibyte, fmt::join(shares, ", "));
}

}  // namespace cnc
