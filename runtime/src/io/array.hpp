// A dense row-major array that is addressed as a whole, but has memory only for the part that this rank uses.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cnc/types.hpp"
#include "io/mapping.hpp"
#include "model/element_run.hpp"
#include "model/resources.hpp"

namespace cnc {

class HostArray {
 public:
  // `part` is sorted and disjoint. Every element starts as zero bytes.
  HostArray(ElementType type, std::vector<Index> shape, std::vector<ElementRun> part);

  // All of it, where it lies. It must only be read.
  HostArray(ElementType type, std::vector<Index> shape, const File& file, std::size_t offset);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }
  [[nodiscard]] const std::vector<ElementRun>& part() const { return part_; }
  [[nodiscard]] bool holds(Index element) const;
  [[nodiscard]] std::size_t part_bytes() const;

  [[nodiscard]] std::byte* data() const { return mapping_.data(); }
  [[nodiscard]] std::byte* at(Index element) const { return data() + element * type_.size; }
  [[nodiscard]] std::span<std::byte> bytes(ElementRun run) const { return {at(run.first), run.count * type_.size}; }

  // The part, joined across gaps that are too short to save a page.
  [[nodiscard]] std::vector<ElementRun> paged_part() const;

  // Faults in one of some even shares of the part's pages, before it has values. A page then lies on the memory node
  // of the calling thread, and the run does not pay for it.
  void touch(int share, int shares) const;

 private:
  [[nodiscard]] std::vector<ByteRange> pages() const;

  ElementType type_;
  std::vector<Index> shape_;
  std::vector<ElementRun> part_;
  Mapping mapping_;
};

}  // namespace cnc
