#include "runs/pace.hpp"

#include <algorithm>
#include <cmath>

namespace cnc {

StopPace::StopPace(const Signature& signature, std::vector<Index> sizes)
    : signature_(signature), stop_(signature.stop.value()), sizes_(std::move(sizes)), limit_(sizes_[stop_.size]) {}

bool StopPace::is_allowed(Index value) {
  sizes_[stop_.size] = value;
  return meets_requirements(signature_, sizes_);
}

bool StopPace::is_tested(Index value) {
  sizes_[stop_.size] = value;
  return evaluate(stop_.condition, sizes_) != 0;
}

std::optional<Index> StopPace::first_test(Index begin) {
  for (Index value = begin; value <= limit_; ++value) {
    if (is_tested(value)) return value;
  }
  return std::nullopt;
}

std::optional<Index> StopPace::segment_end(Index begin, std::optional<Index> first, Index reach) {
  if (!stop_.runs_ahead) return first;
  if (reach < first.value_or(limit_)) {
    Index last = reach;
    while (last < first.value_or(limit_) && !is_allowed(last)) ++last;
    return last < limit_ ? last : first;
  }
  if (!first) return std::nullopt;
  Index last = std::min(reach, begin + std::min(rounds_ - 1, limit_ - begin));
  if (failure_ >= *first) last = std::min(last, *first + (failure_ - *first) / 2);
  while (last > *first && !is_tested(last)) --last;
  return std::max(last, *first);
}

Index StopPace::rounds_after(Index rounds, double seconds, double fixed_seconds, double total_seconds) {
  constexpr double most_growth = 8;  // A short segment says little about the time of one round.
  const double wanted_seconds = std::sqrt(2 * fixed_seconds * total_seconds);
  const double working_seconds = std::max(seconds - fixed_seconds, seconds / most_growth);
  const double growth = std::min(wanted_seconds / std::max(working_seconds, 1e-9), most_growth);
  return static_cast<Index>(std::clamp(growth * static_cast<double>(rounds), 1.0, 1e15));
}

}  // namespace cnc
