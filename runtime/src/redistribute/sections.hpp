// The cells of one axis that one grid coordinate holds before and another after, in closed form.
#pragma once

#include <algorithm>
#include <vector>

#include "cnc/redistribute.hpp"

namespace cnc::redistribution {

// Where the runs of a section lie in one local array.
struct Placing {
  Index offset = 0;
  Index stride = 0;
};

// `count` runs of `length` cells.
struct Section {
  Placing source;
  Placing target;
  Index length = 0;
  Index count = 1;
  Index position = 0;  // How many of the common cells come before it.

  [[nodiscard]] Index end() const { return position + length * count; }
};

// The sections of one period, repeated, and those of the incomplete period at the end.
class CommonCells {
 public:
  CommonCells(Index extent, const CyclicAxis& from, int sender, const CyclicAxis& to, int receiver);

  [[nodiscard]] Index size() const { return periods_ * period_size() + (rest_.empty() ? 0 : rest_.back().end()); }
  [[nodiscard]] Index stored_sections() const { return std::ssize(period_) + std::ssize(rest_); }

  // Calls `visit` with sections that make up the cells at positions [begin, end), in order.
  template <class Visit>
  void for_each_section(Index begin, Index end, Visit visit) const {
    const Index cells = period_size();
    for (Index period = cells == 0 ? periods_ : std::min(begin / cells, periods_);
         period <= periods_ && period * cells < end; ++period) {
      const std::vector<Section>& sections = period < periods_ ? period_ : rest_;
      const Index before = period * cells;
      auto next = sections.begin();
      if (begin > before) next = std::ranges::upper_bound(sections, begin - before, {}, &Section::end);
      for (; next != sections.end() && before + next->position < end; ++next) {
        Section section = *next;
        section.source.offset += period * source_period_;
        section.target.offset += period * target_period_;
        section.position += before;
        if (begin <= section.position && section.end() <= end) {
          visit(section);
        } else {
          visit_part(section, std::max(begin, section.position), std::min(end, section.end()), visit);
        }
      }
    }
  }

 private:
  // At most three sections: the end of a run, whole runs, and the start of one.
  template <class Visit>
  static void visit_part(const Section& whole, Index begin, Index end, Visit& visit) {
    while (begin < end) {
      const Index run = (begin - whole.position) / whole.length;
      const Index skipped = (begin - whole.position) % whole.length;
      Section part = whole;
      part.source.offset += run * whole.source.stride + skipped;
      part.target.offset += run * whole.target.stride + skipped;
      part.length = std::min(whole.length - skipped, end - begin);
      part.count = part.length == whole.length ? (end - begin) / whole.length : 1;
      part.position = begin;
      visit(part);
      begin = part.end();
    }
  }

  [[nodiscard]] Index period_size() const { return period_.empty() ? 0 : period_.back().end(); }

  std::vector<Section> period_;
  std::vector<Section> rest_;
  Index periods_ = 0;
  Index source_period_ = 0;
  Index target_period_ = 0;
};

}  // namespace cnc::redistribution
