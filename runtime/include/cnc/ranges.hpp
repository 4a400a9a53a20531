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

// A view's bounds. Each kind has the test of an index that costs least, or that the C++ compiler most often drops.

// Ranges of these sizes.
template <Index... Sizes>
struct Extents {
  template <std::size_t Position>
  [[gnu::always_inline]] static bool holds(Span span, Index index) {
    constexpr std::uint64_t size = std::array{Sizes...}[Position];
    return static_cast<std::uint64_t>(span.offset(index)) < size;
  }
};

// A range that no tag variable changes.
struct SteadyEnds {
  template <std::size_t Position>
  [[gnu::always_inline]] static bool holds(Span span, Index index) {
    const Index size = span.last - span.first + 1;  // Not Span::size, whose branch would stay in the row.
    return static_cast<std::uint64_t>(span.offset(index)) < static_cast<std::uint64_t>(size & ~(size >> 63));
  }
};

// Ranges that end at -1 or later, so that the difference cannot wrap. For `v(i - w)` in `0..i` it is just `w`.
struct NaturalEnds {
  template <std::size_t Position>
  [[gnu::always_inline]] static bool holds(Span span, Index index) {
    return (span.first <= index) & (Span{index}.offset(span.last) >= 0);
  }
};

struct AnyEnds {
  template <std::size_t Position>
  [[gnu::always_inline]] static bool holds(Span span, Index index) {
    return (span.first <= index) & (index <= span.last);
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

  [[gnu::always_inline]] void report(unsigned& any_fault) const { any_fault |= count_; }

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
  [[gnu::always_inline]] Range(Policy policy, const Span (&spans)[Rank], Sizes /*extents*/, Cell cell)
      : Range(policy, spans, cell, std::make_index_sequence<Rank>{}) {}

  [[gnu::always_inline]] decltype(auto) operator()(auto... indices) const {
    static_assert(sizeof...(indices) == Rank, "a range takes one index for each of its ranged positions");
    return at(policy_, std::make_index_sequence<Rank>{}, indices...);
  }

 private:
  template <std::size_t... Position>
  [[gnu::always_inline]] Range(Policy policy, const Span (&spans)[Rank], Cell cell,
                               std::index_sequence<Position...> /*positions*/)
      : policy_(policy), spans_{spans[Position]...}, ends_{(spans[Position].last + 1)...}, cell_(cell) {}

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
    const bool inside = __builtin_expect((holds<Position>(indices) & ...), 1) != 0;
    lenient.faults.note(!inside);
    if constexpr (std::is_arithmetic_v<Value>) {
      return inside ? cell_(static_cast<Index>(indices)...) : Value{1};  // The body may divide by it.
    } else {
      return inside ? cell_(static_cast<Index>(indices)...) : Value{};
    }
  }

  template <std::size_t Position>
  [[gnu::always_inline]] bool holds(auto given) const {
    return is_index(given) && Sizes::template holds<Position>(spans_[Position], static_cast<Index>(given));
  }

  template <std::size_t Position>
  [[gnu::always_inline]] void check(const char* name, auto given) const {
    constexpr int position = Rank > 1 ? static_cast<int>(Position) : -1;
    const Index index = view_index(name, position, given);
    const Span span = spans_[Position];
    if constexpr (std::is_same_v<Sizes, NaturalEnds> || std::is_same_v<Sizes, AnyEnds>) {
      // GCC drops this test from a body's loop over the range, and vectorises that, only if it is spelled as the
      // loop's own condition is.
      const Index end = ends_[Position];
      if (index < span.first || index >= end) outside_range(name, position, index, span.first, end - 1);
    } else if (!holds<Position>(index)) {
      outside_range(name, position, index, span.first, span.last);
    }
  }

  Policy policy_;
  Span spans_[Rank];  // GCC inlines the accessors of a std::array too late for the passes that drop tests.
  Index ends_[Rank];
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
