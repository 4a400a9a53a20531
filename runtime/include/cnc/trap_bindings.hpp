// How --trap-nan looks at the reads and the writes of a step, which are lone values or views.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "cnc/each_index.hpp"
#include "cnc/real_fields.hpp"

namespace cnc::trap {

using Indices = std::span<const Index>;

// Such as `old(3, 4) = 0.5`. Of a long array, it shows the first elements and the heaviest.
std::string cell_text(const char* name, Indices indices, ElementType element, std::size_t count, const void* value,
                      std::size_t heaviest);

template <class T>
std::string cell_text(const char* name, Indices indices, const T& value) {
  using Element = typename Elements<T>::Type;
  const auto* const first = reinterpret_cast<const Element*>(&value);
  const auto* const heaviest = std::max_element(
      first, first + Elements<T>::count, [](const Element& a, const Element& b) { return weight(a) < weight(b); });
  return cell_text(name, indices, element_type<Element>(), Elements<T>::count, first, heaviest - first);
}

// Leaves a body that has come upon a marked value in a wide view.
struct MetMark {};

// What the views that a body gets in place of its own have in common.
template <class Own, std::size_t Rank>
class WrappedView {
 public:
  using Cell = std::array<Index, Rank>;

  [[gnu::always_inline]] WrappedView(const char* name, const Own& own, const Span (&spans)[Rank])
      : name_(name), own_(own) {
    for (std::size_t range = 0; range < Rank; ++range) spans_[range] = spans[range];
  }

  [[gnu::always_inline]] decltype(auto) at(const Cell& cell) const {
    return [&]<std::size_t... Range>(std::index_sequence<Range...>) __attribute__((always_inline)) -> decltype(auto) {
      return own_(cell[Range]...);
    }(std::make_index_sequence<Rank>{});
  }

  [[nodiscard]] bool has_at_most(Index cells) const {
    for (const Span span : spans_) cells /= std::max<Index>(span.size(), 1);
    return cells > 0;
  }

  void for_each_cell(const auto& visit) const {
    for_each_index(spans_, [&](auto... indices) { visit(Cell{indices...}); });
  }

 protected:
  // The body's own view may answer a bad index with a made-up value, which must not be taken for the start of a NaN.
  [[gnu::always_inline]] Cell checked(auto... indices) const {
    const auto pack = [](auto... whole) __attribute__((always_inline)) { return Cell{whole...}; };
    return Range(Strict{name_}, spans_, AnyEnds{}, pack)(indices...);
  }

 private:
  const char* name_;
  const Own& own_;
  Span spans_[Rank];
};

// Remembers the first cells that the body reads, and the heaviest.
template <class Own, std::size_t Rank>
class ReadView : public WrappedView<Own, Rank> {
 public:
  using Cell = std::array<Index, Rank>;
  static constexpr Index remembered = 32;

  [[gnu::always_inline]] ReadView(const char* name, const Own& own, const Span (&spans)[Rank])
      : WrappedView<Own, Rank>(name, own, spans) {}

  [[gnu::always_inline]] auto operator()(auto... indices) const {
    const Cell cell = this->checked(indices...);
    const auto value = this->at(cell);
    if (reads_ < remembered) first_[reads_] = cell;
    ++reads_;
    if (const Weight own = weight(value); own >= most_weight_) {
      most_weight_ = own;
      heaviest_ = cell;
      if (own == marked) throw MetMark{};
    }
    return value;
  }

  [[nodiscard]] Index reads() const { return reads_; }
  [[nodiscard]] std::span<const Cell> first() const { return {first_, first_ + std::min(reads_, remembered)}; }
  [[nodiscard]] const Cell& heaviest() const { return heaviest_; }
  [[nodiscard]] Weight most_weight() const { return most_weight_; }

 private:
  mutable Index reads_ = 0;
  mutable Cell first_[remembered];
  mutable Cell heaviest_{};
  mutable Weight most_weight_ = 0;
};

// If it `Scatters`, only the cells that the body touches count. All the others hold the reduction's identity.
template <bool Scatters, class Own, std::size_t Rank>
class WriteView : public WrappedView<Own, Rank> {
 public:
  using Cell = std::array<Index, Rank>;

  WriteView(std::bool_constant<Scatters> /*scatters*/, const char* name, const Own& own, const Span (&spans)[Rank])
      : WrappedView<Own, Rank>(name, own, spans) {}

  [[gnu::always_inline]] auto& operator()(auto... indices) const {
    const Cell cell = this->checked(indices...);
    if (Scatters && (touched_.empty() || touched_.back() != cell)) touched_.push_back(cell);
    return this->at(cell);
  }

  void for_each_written(const auto& visit) const {
    if constexpr (Scatters) {
      for (const Cell& cell : touched_) visit(cell);
    } else {
      this->for_each_cell(visit);
    }
  }

 private:
  mutable std::vector<Cell> touched_;
};

// The heaviest of what a step has read.
[[gnu::always_inline]] inline Weight read_weight(const auto& value) { return weight(value); }

template <class Own, std::size_t Rank>
Weight read_weight(const ReadView<Own, Rank>& view) {
  return view.most_weight();
}

// Whether a read is known to hold the mark before the body runs. That saves the cost of throwing MetMark.
[[gnu::always_inline]] inline bool holds_mark(const auto& value) { return weight(value) == marked; }

template <class Own, std::size_t Rank>
bool holds_mark(const ReadView<Own, Rank>& view) {
  bool found = false;
  if (view.has_at_most(view.remembered))
    view.for_each_cell([&](const auto& cell) { found = found || weight(view.at(cell)) == marked; });
  return found;
}

// Calls visit(indices, value) for each cell that the body has written, or with `all` for each that it could have.
[[gnu::always_inline]] inline void for_each_written(auto& value, bool /*all*/, const auto& visit) {
  visit(Indices{}, value);
}

template <bool Scatters, class Own, std::size_t Rank>
void for_each_written(WriteView<Scatters, Own, Rank>& view, bool all, const auto& visit) {
  const auto visit_cell = [&](const auto& cell) { visit(Indices(cell), view.at(cell)); };
  if (all) {
    view.for_each_cell(visit_cell);
  } else {
    view.for_each_written(visit_cell);
  }
}

std::string read_text(const char* name, const auto& value) { return cell_text(name, {}, value); }

// Lists the cells that were read, in the order of their indices. `reads` is 0 unless some were left out.
std::string view_text(const char* name, const std::vector<std::string>& cells, Index reads);

template <class Own, std::size_t Rank>
std::string read_text(const char* name, const ReadView<Own, Rank>& view) {
  constexpr std::size_t most_in_full = 9;
  constexpr std::size_t kept_of_many = 3;
  std::vector<std::array<Index, Rank>> cells;
  for (const auto& cell : view.first()) {
    if (std::find(cells.begin(), cells.end(), cell) == cells.end()) cells.push_back(cell);
  }
  const bool is_shortened = cells.size() > most_in_full || view.reads() > view.remembered;
  if (is_shortened) {
    cells.resize(std::min(cells.size(), kept_of_many));
    if (std::find(cells.begin(), cells.end(), view.heaviest()) == cells.end()) cells.push_back(view.heaviest());
  }
  std::sort(cells.begin(), cells.end());
  std::vector<std::string> texts;
  for (const auto& cell : cells) texts.push_back(cell_text(name, cell, view.at(cell)));
  return view_text(name, texts, is_shortened ? view.reads() : 0);
}

}  // namespace cnc::trap
