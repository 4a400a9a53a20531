// Cuts a tile that holds unlike steps, so that most of them lie in boxes that do nothing but accumulate.
// No dependence points backwards along a tiled axis, so the lower part of any cut may run before the upper one.
#pragma once

#include <algorithm>
#include <array>

#include "cnc/ranges.hpp"

namespace cnc {

enum class Content { nothing, accumulation, mixed };

using Part = std::array<Span, 3>;  // Waves, rows and columns.

// content_of(wave, rows, columns) says what one plane of a part holds.
template <class ContentOf>
class TileParts {
 public:
  // Rows and columns are cut at multiples of their grains. A grain of 0 keeps an axis whole.
  TileParts(const Part& whole, Index row_grain, Index column_grain, const ContentOf& content_of)
      : grain_{1, row_grain, column_grain}, content_of_(content_of) {
    later_[0] = whole;
  }

  // Moves to the next part that holds steps. Returns false after the last.
  [[gnu::noinline]] bool next() {
    while (waiting_ > 0) {
      part_ = later_[--waiting_];
      content_ = content(part_);
      while (content_ == Content::mixed && deep() && waiting_ < most_waiting && (peel() || halve()))
        content_ = content(part_);
      if (content_ != Content::nothing) return true;
    }
    return false;
  }

  [[nodiscard]] const Part& part() const { return part_; }
  [[nodiscard]] bool accumulates() const { return content_ == Content::accumulation && deep(); }

 private:
  static constexpr int axes = 3;
  static constexpr int most_waiting = 32;
  static constexpr Index shortest_half = 8;  // Thinner boxes gain nothing from registers.

  [[nodiscard]] bool deep() const { return part_[0].size() > 1; }

  [[nodiscard]] Content content(const Part& part) const {
    const auto& [waves, rows, columns] = part;
    const Content first = content_of_(waves.first, rows, columns);
    for (Index wave = waves.first + 1; wave <= waves.last && first != Content::mixed; ++wave) {
      if (content_of_(wave, rows, columns) != first) return Content::mixed;
    }
    return first;
  }

  [[nodiscard]] Index grains(int axis) const {
    return grain_[axis] == 0 ? 1 : ceil_div(part_[axis].size(), grain_[axis]);
  }

  // What lies below or above a cut that is `at` grains from the start.
  [[nodiscard]] Part side(Part part, int axis, Index at, bool upper) const {
    const Index position = part[axis].first + at * grain_[axis];
    part[axis] = upper ? Span{position, part[axis].last} : Span{part[axis].first, position - 1};
    return part;
  }

  void cut(int axis, Index at) {
    later_[waiting_++] = side(part_, axis, at, /*upper=*/true);
    part_ = side(part_, axis, at, /*upper=*/false);
  }

  // Cuts off the thickest unmixed slab, if one is half of the part or more.
  bool peel() {
    for (int axis = 0; axis < axes; ++axis) {
      if (grains(axis) < 2) continue;
      for (const bool upper : {true, false}) {
        const auto unmixed = [&](Index at) { return content(side(part_, axis, at, upper)) != Content::mixed; };
        Index good = grains(axis) / 2;
        if (!unmixed(good)) continue;
        for (Index bad = upper ? 0 : grains(axis); good - bad > 1 || bad - good > 1;) {
          const Index middle = (good + bad) / 2;
          (unmixed(middle) ? good : bad) = middle;
        }
        cut(axis, good);
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool has_unmixed_quarter(int a, int b) const {
    return grains(a) > 1 && grains(b) > 1 && std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int quarter) {
             const Part half = side(part_, a, grains(a) / 2, quarter / 2 == 1);
             return content(side(half, b, grains(b) / 2, quarter % 2 == 1)) != Content::mixed;
           });
  }

  // Halves the longest axis, but not one that the border runs along: that would only shorten the loops.
  bool halve() {
    int spared = -1;
    for (int axis = 0; axis < axes && spared < 0; ++axis) {
      if (has_unmixed_quarter((axis + 1) % axes, (axis + 2) % axes)) spared = axis;
    }
    int longest = -1;
    for (int axis = 0; axis < axes; ++axis) {
      if (axis == spared || grains(axis) / 2 * grain_[axis] < shortest_half) continue;
      if (longest < 0 || part_[axis].size() > part_[longest].size()) longest = axis;
    }
    if (longest >= 0) cut(longest, grains(longest) / 2);
    return longest >= 0;
  }

  std::array<Index, axes> grain_;
  ContentOf content_of_;
  Part part_;
  Content content_ = Content::nothing;
  std::array<Part, most_waiting> later_;
  int waiting_ = 1;
};

}  // namespace cnc
