// The values that the pieces of a run leave to later ones, and their way to the ranks that then read them.
#pragma once

#include <string>
#include <vector>

#include "cuts/window.hpp"
#include "io/array.hpp"
#include "mpi/communicator.hpp"
#include "storage/super_item.hpp"

namespace cnc {

// Some cells of an item, on one rank. All boxes are over the item's own indices.
struct KeptBlock {
  std::string item;
  Box box;
  std::vector<StridedBox> cells;  // Those that it holds. They may overlap.
  HostArray array;                // Over `box`, with memory only around those.

  [[nodiscard]] View view() const { return row_major_view(array.data(), box); }
  [[nodiscard]] std::size_t cell_bytes() const { return array.type().size; }
};

class KeptValues {
 public:
  [[nodiscard]] const std::vector<KeptBlock>& blocks() const { return blocks_; }
  [[nodiscard]] std::size_t bytes() const;

  // Room for the cells, which may hold anything.
  KeptBlock make_block(std::string item, std::size_t cell_bytes, const Box& box, std::vector<StridedBox> cells);
  void add(KeptBlock block);

  // The memory of the one block that has all that is kept within the box, if there is such a block. For a lone rank.
  [[nodiscard]] const std::byte* lend(const std::string& item, const Box& box) const;

  // Collective. Copies into the block all that any rank keeps of the cells that it has room for.
  void fill(const KeptBlock& block, const Communicator* world) const;

  // Drops the blocks that meet none of the needs.
  void keep_only(const std::vector<Need>& needs);

  // Fresh pages cost as much as several rounds of a stencil, so the memory of old blocks serves again until this frees
  // it.
  void recycle(KeptBlock block) { spare_.push_back(std::move(block.array)); }
  void free_spares() { spare_.clear(); }

 private:
  std::vector<KeptBlock> blocks_;
  std::vector<HostArray> spare_;
};

}  // namespace cnc
