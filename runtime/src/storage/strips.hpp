// Moves the faces of a tile into and out of its folded scratch, plane by plane.
#pragma once

#include <vector>

#include "sets/problem.hpp"
#include "storage/plane_layout.hpp"
#include "storage/super_item.hpp"

namespace cnc {

// Up to two loops over cells, and one more axis that follows from the wave. Offsets and strides are in bytes, and
// waves count from the buffer's first.
struct Strip {
  struct Step {
    Index count = 1;
    Index wave = 0;  // How far the loop moves the wave, which the solved axis makes up for.
    Index scratch = 0;
    Index outside = 0;
  };

  Index first_wave = 0;
  Index last_wave = 0;
  Index period = 1;   // Only every period-th wave has cells. The steps count waves in periods.
  Index scratch = 0;  // Within a plane.
  std::size_t block = 0;
  Index outside = 0;  // Within that block.
  Step solved;
  Step outer;
  Step inner;
};

// How one buffer streams through a tile. Nothing in it depends on where the tile lies.
struct StreamPlan : PlaneLayout {
  struct Strips {
    std::vector<Strip> all;
    Index first_wave = unbounded;
  };

  Strips loads;
  Strips stores;
};

class PlaneStreams final : public Streams {
 public:
  // Before each tile. `words` is that of the stage's code.
  void start(const StageSpace& stage, const int* words = nullptr);

  // Lays out a streamed buffer for the tile, in scratch that is kept from tile to tile.
  void open(int buffer, const Box& tile, Pool& pool, Buffer& view);

  // Each call adds one block. Loads come in the order in which they are added.
  void add_load(int buffer, const View& from, const StridedBox& cells) {
    add(buffer, from, cells, lanes_[buffer].own.loads);
  }
  void add_store(int buffer, const View& into, const StridedBox& cells) {
    add(buffer, into, cells, lanes_[buffer].own.stores);
  }

  [[nodiscard]] const StreamPlan& plan(int buffer) const { return lanes_[buffer].own; }

  // In place of those three, for a tile like the one that gave the plan. Its blocks follow, in the same order.
  void reopen(int buffer, const StreamPlan& plan, const Box& tile, Pool& pool, Buffer& view);
  void add_block(int buffer, std::byte* data) { lanes_[buffer].blocks.push_back(data); }

  // The dimension that strips of this box run along. A block does well to make it its innermost.
  [[nodiscard]] int row_dimension(const Box& cells) const { return shape(cells).inner; }

  void load(int buffer, Index wave) override;
  void store(int buffer, Index wave) override;
  [[nodiscard]] Index next_move(Index wave) const override;

 private:
  struct Cursor {
    std::size_t finished = 0;  // Strips at the front.
    Index next_wave = 0;
  };

  struct Lane {
    Memory scratch;
    double capacity = 0;
    StreamPlan own;

    const StreamPlan* plan = nullptr;
    const Buffer* view = nullptr;
    std::vector<std::byte*> blocks;
    int words = 1;
    std::size_t word_size = 0;  // The scratch is laid out for one word of each cell, and the others follow.
    Index planes = 0;
    Index plane_bytes = 0;
    Index drift_bytes = 0;
    Index first_wave = 0;
    Index wave = 0;  // The last that was asked for,
    Index slot = 0;  // and its plane.
    Cursor loads;
    Cursor stores;
  };

  struct Shape {
    int solved = -1;
    int inner = -1;
    int outer = -1;
  };

  [[nodiscard]] Shape shape(const Box& cells) const;
  [[nodiscard]] Index wave_of(const Point& cell) const;
  void add(int buffer, const View& outside, StridedBox cells, StreamPlan::Strips& strips);
  void add_strips(const Lane& lane, const View& outside, const StridedBox& cells, StreamPlan::Strips& strips) const;

  template <bool Loading>
  static void move(Lane& lane, const StreamPlan::Strips& strips, Cursor& cursor, Index wave);

  const StageSpace* stage_ = nullptr;
  std::vector<Lane> lanes_;  // For each buffer.
};

}  // namespace cnc
