// The view that a body gets for a read or a write with ranges.
#pragma once

#include <array>
#include <initializer_list>
#include <utility>

#include "cnc/types.hpp"
#include "cnc/unfused.hpp"
#include "cnc/view_index.hpp"

namespace cnc {

// first..last
struct Span {
  Index first = 0;
  Index last = -1;

  [[nodiscard]] constexpr Index size() const { return last < first ? 0 : last - first + 1; }

  // Unsigned, so that the C++ compiler may regroup the terms, and finds the constant that this often is.
  [[nodiscard, gnu::always_inline]] constexpr Index offset(Index index) const {
    return static_cast<Index>(static_cast<std::uint64_t>(index) - static_cast<std::uint64_t>(first));
  }
};

// Throws std::out_of_range.
[[noreturn, gnu::cold]] void outside_range(const char* name, int position, Index index, Index first, Index last);

// `Cell` takes the indices, which are known by then to lie in their spans.
template <std::size_t Rank, class Cell>
class Range {
 public:
  [[gnu::always_inline]] Range(const char* name, const std::array<Span, Rank>& spans, Cell cell)
      : name_(name), spans_(spans), cell_(cell) {}

  [[gnu::always_inline]] decltype(auto) operator()(auto... indices) const {
    static_assert(sizeof...(indices) == Rank, "a range takes one index for each of its ranged positions");
    check(std::make_index_sequence<Rank>{}, indices...);
    return cell_(static_cast<Index>(indices)...);
  }

 private:
  template <std::size_t... Position>
  [[gnu::always_inline]] void check(std::index_sequence<Position...> /*positions*/, auto... indices) const {
    (check_one(Rank > 1 ? static_cast<int>(Position) : -1, indices, std::get<Position>(spans_)), ...);
  }

  [[gnu::always_inline]] void check_one(int position, auto given, Span span) const {
    const Index index = view_index(name_, position, given);
    if (span.offset(index) < 0 || span.offset(index) > span.offset(span.last))
      outside_range(name_, position, index, span.first, span.last);
  }

  const char* name_;
  std::array<Span, Rank> spans_;
  Cell cell_;
};

// Holds what a body writes to a large range, until it has returned.
template <class T>
class RangeValues {
 public:
  RangeValues(Index count, const T& initial) : values_(new T[count]) {
    for (Index index = 0; index < count; ++index) values_[index] = initial;
  }
  ~RangeValues() { delete[] values_; }
  RangeValues(const RangeValues&) = delete;
  RangeValues& operator=(const RangeValues&) = delete;

  T& operator[](Index index) const { return unfused_element(values_ + index); }

 private:
  T* values_;  // Not a unique_ptr: <memory> would slow every build.
};

}  // namespace cnc
