// What a body writes to a large range of a reduction, at the cost of the cells that it touches.
//
// Within a step, a cell starts as the identity and is a variable of the body's. It joins the partial values when the
// body has returned.
#pragma once

#include <cstddef>

#include "cnc/reductions.hpp"

namespace cnc {

// Finds entries by a position in a range. They never move while a step runs.
class EntryTable {
 public:
  struct Found {
    void* entry;
    bool fresh;
  };

  // Bodies' code holds only a pointer, so that the table costs nothing where no step needs it.
  static EntryTable* make(std::size_t entry_size, std::size_t alignment);
  static void destroy(EntryTable* table);

  virtual Found find(Index position) = 0;
  [[nodiscard]] virtual void* entry(Index number) const = 0;  // In the order in which they were fresh.
  virtual void clear() = 0;

 protected:
  ~EntryTable() = default;
};

// One for each such write of a kernel. The first few cells of a step are in a list, which the C++ compiler turns into
// registers, and further ones in a table. After a step that touched much of its range, all cells are in an array.
template <class Operator, class T = typename Operator::Value>
class Scatter {
 public:
  struct Entry {
    Index position;
    T* target;
    T value;
  };

  static constexpr Index most_listed = 8;

  // A variable of its own, so that the other members stay in registers even if it cannot.
  using List = Entry[most_listed];

  [[gnu::always_inline]] explicit Scatter(List& list) : list_(list) {}
  [[gnu::always_inline]] ~Scatter() {
    if (table_ != nullptr) EntryTable::destroy(table_);
    delete[] all_;
  }
  Scatter(const Scatter&) = delete;
  Scatter& operator=(const Scatter&) = delete;

  [[gnu::always_inline]] void begin(Index cells) {
    cells_ = cells;
    listed_ = beyond_ = 0;
    if (!dense_) return;
    if (cells > room_) {
      delete[] all_;
      all_ = nullptr;
      all_ = new T[cells];
      room_ = cells;
    }
    for (Index position = 0; position < cells; ++position) all_[position] = Operator::identity();
  }

  // `target` is where the cell's partial value lies.
  [[gnu::always_inline]] T& at(Index position, T* target) {
    if (dense_) {
      ++beyond_;
      return unfused_element(all_ + position);
    }
    for (Index number = 0; number < listed_; ++number) {
      if (list_[number].position == position) return list_[number].value;
    }
    if (listed_ < most_listed) return (list_[listed_++] = {position, target, Operator::identity()}).value;
    if (table_ == nullptr) table_ = EntryTable::make(sizeof(Entry), alignof(Entry));
    if (beyond_ == 0) table_->clear();
    const EntryTable::Found found = table_->find(position);
    auto* const entry = static_cast<Entry*>(found.entry);
    if (found.fresh) {
      *entry = {position, target, Operator::identity()};
      ++beyond_;
    }
    return entry->value;
  }

  // If so, the step's values are all of operator[], and otherwise those of `for_each_touched`.
  [[nodiscard, gnu::always_inline]] bool dense() const { return dense_; }
  [[gnu::always_inline]] const T& operator[](Index position) const { return all_[position]; }

  [[gnu::always_inline]] void for_each_touched(const auto& visit) const {
    for (Index number = 0; number < listed_; ++number) visit(*list_[number].target, list_[number].value);
    for (Index number = 0; number < beyond_; ++number) {
      const auto* const entry = static_cast<const Entry*>(table_->entry(number));
      visit(*entry->target, entry->value);
    }
  }

  [[gnu::always_inline]] void end() { dense_ = beyond_ > 0 && beyond_ > cells_ / cells_per_touch; }

 private:
  static constexpr Index cells_per_touch = 16;  // So many cost as much in the array as one does in the table.

  Entry* list_;
  Index cells_ = 0;
  Index listed_ = 0;
  Index beyond_ = 0;  // Entries of the table, or accesses to the array.
  bool dense_ = false;
  EntryTable* table_ = nullptr;
  T* all_ = nullptr;
  Index room_ = 0;
};

}  // namespace cnc
