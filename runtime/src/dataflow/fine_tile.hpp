// Runs a tile's own steps: gathers its buffers, calls the kernel, and exports what it made.
#pragma once

#include <deque>
#include <vector>

#include "dataflow/gapped_buffer.hpp"
#include "dataflow/tile_ports.hpp"
#include "storage/strips.hpp"

namespace cnc {

// From some size on, moving a face costs more than planning the move, and its memory is worth taking over.
bool has_large_face(const TilePorts& ports, int buffer);

// How a folded buffer streamed through one tile. Its blocks are a stretch of all that tile's sources, and of its
// exports.
struct StreamRecord {
  StreamPlan plan;
  std::size_t first_source = 0;
  std::size_t sources = 0;
  std::size_t first_export = 0;
  std::size_t exports = 0;
};

// One for each thread: it keeps its scratch from tile to tile.
class FineTiles {
 public:
  explicit FineTiles(Pool& pool) : pool_(pool) {}

  // Empties the deliveries and fills the outboxes. Returns the number of steps.
  Index run(const TilePorts& ports);

  // Of the last tile.
  [[nodiscard]] const StreamPlan& stream_plan(int buffer) const { return streams_.plan(buffer); }

  // As `run`, for a tile like the one that gave the records, of which there is one for each buffer.
  Index repeat(const TilePorts& ports, std::span<const StreamRecord> records, std::span<std::byte* const> sources,
               std::span<const Memory> exports);

 private:
  Index run_kernel(const TilePorts& ports, const auto& open_folded);
  void open_streamed(const TilePorts& ports, int buffer);
  void open_whole(const TilePorts& ports, int buffer);
  bool borrow(const TilePorts& ports, int buffer, const Box& cells);
  bool overwrite(const BufferSpace& space, int buffer, const Box& cells);
  void export_whole(const TilePorts& ports, int buffer);

  Pool& pool_;
  PlaneStreams streams_;
  std::vector<Buffer> buffers_;
  std::deque<GappedBuffer> gapped_;
  std::vector<Memory> memories_;  // Of the buffers that are not streamed.
};

}  // namespace cnc
