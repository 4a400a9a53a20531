#include "driver/tuner.hpp"

#include <algorithm>
#include <cmath>

namespace cncc::driver {
namespace {

constexpr double clear_gain = 0.97;  // Less than this is taken for noise.
constexpr double worth_repeating = 1.1;
constexpr int runs_of_a_contender = 3;
constexpr cnc::Index whole_vectors = 8;

// Larger sizes stay multiples of the vector length.
cnc::Index scaled_size(cnc::Index size, double factor) {
  const double exact = static_cast<double>(size) * factor;
  if (factor == 1) return size;
  if (exact >= 2 * whole_vectors) return std::llround(exact / whole_vectors) * whole_vectors;
  return std::max<cnc::Index>(1, std::llround(exact));
}

}  // namespace

Tuner::Tuner(Setting start, double seconds, int placed_axes, Trials trials)
    : best_(std::move(start)),
      best_seconds_(seconds),
      placed_axes_(placed_axes),
      trials_(std::move(trials)),
      tried_{best_} {}

bool Tuner::search() {
  for (const double factor : {4.0, 2.0, 1.4}) {
    for (bool improved = true; improved;) {
      improved = false;
      for (std::size_t stage = 0; stage < best_.size(); ++stage) {
        improved |= vary_placement(stage);
        improved |= vary_tile(stage, factor);
      }
    }
  }
  return !cut_short_;
}

bool Tuner::improves(const Setting& candidate) {
  if (std::ranges::count(tried_, candidate) > 0) return false;
  cut_short_ = cut_short_ || !trials_.may_continue();
  if (cut_short_) return false;
  tried_.push_back(candidate);

  double least = INFINITY;
  for (int run = 0; run < runs_of_a_contender; ++run) {
    const std::optional<double> seconds = trials_.run(candidate);
    if (!seconds) return false;
    least = std::min(least, *seconds);
    if (least > worth_repeating * best_seconds_) return false;
  }
  if (least >= clear_gain * best_seconds_) return false;
  best_ = candidate;
  best_seconds_ = least;
  trials_.on_improvement(best_, least);
  return true;
}

bool Tuner::scale_while_it_helps(std::size_t stage, const std::vector<double>& factors) {
  for (bool improved = false;; improved = true) {
    Setting candidate = best_;
    std::ranges::transform(best_[stage].tile, factors, candidate[stage].tile.begin(), scaled_size);
    if (!improves(candidate)) return improved;
  }
}

// Each axis alone, and then pairs at the same volume: the best shapes lie along the ridge where a tile fills a cache.
bool Tuner::vary_tile(std::size_t stage, double factor) {
  const std::size_t axes = best_[stage].tile.size();
  bool improved = false;
  const auto attempt = [&](std::optional<std::size_t> grown, std::optional<std::size_t> shrunk) {
    std::vector<double> factors(axes, 1);
    if (grown) factors[*grown] = factor;
    if (shrunk) factors[*shrunk] = 1 / factor;
    improved |= scale_while_it_helps(stage, factors);
  };
  for (std::size_t axis = 0; axis < axes; ++axis) {
    attempt(axis, {});
    attempt({}, axis);
  }
  for (std::size_t grown = 0; grown < axes && !improved; ++grown) {
    for (std::size_t shrunk = 0; shrunk < axes; ++shrunk) {
      if (grown != shrunk) attempt(grown, shrunk);
    }
  }
  return improved;
}

bool Tuner::vary_placement(std::size_t stage) {
  const std::size_t axes = best_[stage].tile.size();
  bool improved = false;
  for (std::size_t first = 0; first < axes && placed_axes_ > 0; ++first) {
    for (std::size_t second = first; second < (placed_axes_ > 1 ? axes : first + 1); ++second) {
      for (const char* how : {"block", "cyclic"}) {
        Setting candidate = best_;
        std::vector<std::string>& place = candidate[stage].place;
        place.assign(axes, "*");
        place[first] = place[second] = how;
        improved |= improves(candidate);
      }
    }
  }
  return improved;
}

}  // namespace cncc::driver
