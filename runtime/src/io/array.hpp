// A dense row-major array that is whole in address space, but takes memory only where this rank uses it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cnc/types.hpp"
#include "schedule/execution.hpp"

namespace cnc {

class HostArray {
 public:
  // `part` is sorted and disjoint. Every element starts as zero bytes.
  HostArray(ElementType type, std::vector<Index> shape, std::vector<ElementRun> part);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }
  [[nodiscard]] const std::vector<ElementRun>& part() const { return part_; }
  [[nodiscard]] bool holds(Index element) const;
  [[nodiscard]] std::size_t part_bytes() const;

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::byte* at(Index element) const { return data_ + element * type_.size; }
  [[nodiscard]] std::span<std::byte> bytes(ElementRun run) const { return {at(run.first), run.count * type_.size}; }

  // The part, joined across gaps that are too short to save a page.
  [[nodiscard]] std::vector<ElementRun> paged_part() const;

  // Faults the part's pages in now, so that the run does not pay for them.
  void touch() const;

  // The coordinates of an element, as `[2, 3]`.
  [[nodiscard]] std::string position(Index element) const;

 private:
  struct Unmap {
    std::size_t length;
    void operator()(void* mapping) const;
  };

  ElementType type_;
  std::vector<Index> shape_;
  std::vector<ElementRun> part_;
  std::unique_ptr<void, Unmap> mapping_;
  std::byte* data_ = nullptr;
};

// The most memory that this process could ever have.
std::size_t memory_limit();

}  // namespace cnc
