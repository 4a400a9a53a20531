// The caller's arrays, seen as cells: where each lies, and which parts a rank touches.
#pragma once

#include <vector>

#include "model/element_run.hpp"
#include "model/signature.hpp"
#include "storage/super_item.hpp"
#include "tiling/tile_graph.hpp"

namespace cnc {

// An element's position in a dense array is affine in its cell.
class CellLayout {
 public:
  CellLayout(const Signature::Array& array, const ItemPlan& item, std::size_t element_size,
             std::span<const Index> sizes);

  [[nodiscard]] Index elements() const { return elements_; }
  [[nodiscard]] std::size_t element_size() const { return element_size_; }
  [[nodiscard]] const Point& stride() const { return stride_; }

  // Only the array's own cells may be touched through it.
  [[nodiscard]] View view(const void* data, const Box& cells) const;

  // Every cell of the box must be the array's.
  void add_runs(const Box& cells, std::vector<ElementRun>& runs) const;

 private:
  [[nodiscard]] Index position(const Point& cell) const;

  std::size_t element_size_;
  Index elements_ = 1;
  Index origin_ = 0;
  Point stride_{};
};

class ArrayLayouts {
 public:
  ArrayLayouts(const Signature& signature, const Problem& problem);

  [[nodiscard]] const CellLayout& input(int index) const { return inputs_[index]; }
  [[nodiscard]] const CellLayout& output(int index) const { return outputs_[index]; }
  [[nodiscard]] double bytes() const;

 private:
  std::vector<CellLayout> inputs_;
  std::vector<CellLayout> outputs_;
};

class Arrays : public ArrayLayouts {
 public:
  Arrays(const Signature& signature, const TileGraph& graph, int rank, int ranks)
      : ArrayLayouts(signature, graph.problem()),
        signature_(signature),
        graph_(graph),
        problem_(graph.problem()),
        rank_(rank),
        ranks_(ranks) {}

  [[nodiscard]] std::vector<ElementRun> needed(int input) const;
  [[nodiscard]] std::vector<ElementRun> stored(int output) const;

  // The same over the item's own indices, in boxes that may overlap. Those of an input may hold more than is needed.
  [[nodiscard]] std::vector<StridedBox> needed_indices(int input) const;
  [[nodiscard]] std::vector<StridedBox> stored_indices(int output) const;

  // Stores this rank's share of the output cells that no tile stores.
  void fill(const Program& program, const Arguments& arguments) const;

 private:
  void scan_needed(int input, const StridedVisitor& visit, const std::function<void()>& end_tile) const;
  void scan_stored(int output, const StridedVisitor& visit, const std::function<void()>& end_tile) const;
  void scan_fill(std::size_t fill, const StridedVisitor& visit) const;

  // Calls `visit` with each of this rank's tiles that may touch the array, and the ways in which its buffers do.
  void for_each_use(int array, std::vector<ArrayUse> BufferSpace::* uses,
                    const std::function<void(const Tile&, std::span<const ArrayUse* const>)>& visit) const;

  const Signature& signature_;
  const TileGraph& graph_;
  const Problem& problem_;
  int rank_;
  int ranks_;
};

}  // namespace cnc
