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

// The sizes of a view's ranges, or none if they are not constant.
template <Index... Sizes>
struct Extents {
  template <std::size_t Position>
  [[gnu::always_inline]] static bool holds(Span span, Index index) {
    if constexpr (sizeof...(Sizes) == 0) {
      return (span.first <= index) & (index <= span.last);
    } else {
      constexpr std::uint64_t size = std::array{Sizes...}[Position];
      return static_cast<std::uint64_t>(span.offset(index)) < size;
    }
  }
};

constexpr Index no_fault = INT64_MAX;

// Counts the indices of one step that were outside their ranges, in a loop that would not be vectorised if it could
// throw. The first step at fault runs again after the loop, with strict views.
class Faults {
 public:
  [[nodiscard, gnu::always_inline]] bool none() const { return count_ == 0; }

  // A body that searches a view might never find what it looks for. The C++ compiler drops this test from a body with
  // few reads.
  [[gnu::always_inline]] void note(bool fault) {
    count_ += fault ? 1 : 0;
    if (count_ > most) throw Faults{};
  }

  [[gnu::always_inline]] void report(Index& first_at_fault, Index position) const {
    const Index mask = -static_cast<Index>(none());  // GCC would turn a branch into a form that is no reduction.
    const Index mine = (no_fault & mask) | (position & ~mask);
    first_at_fault = mine < first_at_fault ? mine : first_at_fault;
  }

 private:
  static constexpr unsigned most = 64;

  unsigned count_ = 0;
};

// For a step that was at fault once, and not when it ran again. Throws RunError.
[[noreturn, gnu::cold]] void fault_vanished(const char* step);

// What a view does with an index outside its range: it throws, or it notes that and gives a harmless value.
struct Strict {
  const char* name;
};

struct Lenient {
  Faults& faults;
};

// `Cell` takes the indices, which are known by then to lie in their spans.
template <class Policy, std::size_t Rank, class Sizes, class Cell>
class Range {
 public:
  [[gnu::always_inline]] Range(Policy policy, const std::array<Span, Rank>& spans, Sizes /*extents*/, Cell cell)
      : policy_(policy), spans_(spans), cell_(cell) {}

  [[gnu::always_inline]] decltype(auto) operator()(auto... indices) const {
    static_assert(sizeof...(indices) == Rank, "a range takes one index for each of its ranged positions");
    return at(policy_, std::make_index_sequence<Rank>{}, indices...);
  }

 private:
  template <std::size_t... Position>
  [[gnu::always_inline]] decltype(auto) at(Strict strict, std::index_sequence<Position...> /*positions*/,
                                           auto... indices) const {
    (check<Position>(strict.name, indices), ...);
    return cell_(static_cast<Index>(indices)...);
  }

  template <std::size_t... Position>
  [[gnu::always_inline]] auto at(Lenient lenient, std::index_sequence<Position...> /*positions*/,
                                 auto... indices) const {
    using Value = decltype(cell_(static_cast<Index>(indices)...));
    const bool inside = (holds<Position>(indices) & ...);
    lenient.faults.note(!inside);
    if constexpr (std::is_arithmetic_v<Value>) {
      return inside ? cell_(static_cast<Index>(indices)...) : Value{1};  // The body may divide by it.
    } else {
      return inside ? cell_(static_cast<Index>(indices)...) : Value{};
    }
  }

  template <std::size_t Position>
  [[gnu::always_inline]] bool holds(auto given) const {
    return is_index(given) && Sizes::template holds<Position>(std::get<Position>(spans_), static_cast<Index>(given));
  }

  template <std::size_t Position>
  [[gnu::always_inline]] void check(const char* name, auto given) const {
    constexpr int position = Rank > 1 ? static_cast<int>(Position) : -1;
    const Index index = view_index(name, position, given);
    const Span span = std::get<Position>(spans_);
    if (!holds<Position>(index)) outside_range(name, position, index, span.first, span.last);
  }

  Policy policy_;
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
