// Runs a tile's own steps: gathers its buffers, calls the kernel, and exports what it made.
#pragma once

#include <deque>
#include <vector>

#include "dataflow/gapped_buffer.hpp"
#include "dataflow/tile_ports.hpp"
#include "storage/strips.hpp"

namespace cnc {

// One for each thread: it keeps its scratch from tile to tile.
class FineTiles {
 public:
  explicit FineTiles(Pool& pool) : pool_(pool) {}

  // Empties the deliveries and fills the outboxes. Returns the number of steps.
  Index run(const TilePorts& ports);

 private:
  // How a streamed buffer was opened for one tile, to be repeated for those of the same pattern.
  struct Recipe {
    Point corner{};
    StreamPlan plan;
    std::vector<View> sources;
    std::vector<View> exports;
  };

  void open_streamed(const TilePorts& ports, int buffer);
  bool repeat(const TilePorts& ports, int buffer, const Recipe& recipe);
  void open_whole(const TilePorts& ports, int buffer);
  bool borrow(const TilePorts& ports, int buffer, const Box& cells);
  bool overwrite(const BufferSpace& space, int buffer, const Box& cells);
  void export_whole(const TilePorts& ports, int buffer);

  Pool& pool_;
  PlaneStreams streams_;
  std::vector<std::vector<std::optional<Recipe>>> recipes_;  // By pattern and buffer.
  std::vector<Buffer> buffers_;
  std::deque<GappedBuffer> gapped_;
  std::vector<Memory> memories_;  // Of the buffers that are not streamed.
};

}  // namespace cnc
