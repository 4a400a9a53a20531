// The buffer of a gather whose producers withheld values. It spans the view's whole range, but a cell is brought there
// only when a step reads it, from a block of this rank's or from another rank.
#pragma once

#include "dataflow/tile_ports.hpp"
#include "storage/zero_pages.hpp"

namespace cnc {

class GappedBuffer final : public Gaps {
 public:
  // The ports must last as long as the kernel runs.
  void open(const TilePorts& ports, int buffer, Buffer& opened);

  void fill(Index offset) override;

 private:
  // Cells that a producer made.
  struct Source {
    Box cells;
    const Delivery* delivery = nullptr;
  };

  void lay_out(const Box& cells, int unit_dimension);
  void add_sources(const Delivery& delivery);
  void mark(const Box& cells, bool value);
  void take(const View& from, const Box& cells);
  void ask(const Source& source, const Box& cell, Index offset);

  const TilePorts* ports_ = nullptr;
  ZeroPages values_;
  ZeroPages flags_;
  View view_;
  std::size_t element_size_ = 0;
  int along_ = 0;  // The dimension whose stride is 1.
  std::vector<Source> sources_;
  std::vector<Box> filled_;
  Index questions_ = 0;
};

}  // namespace cnc
