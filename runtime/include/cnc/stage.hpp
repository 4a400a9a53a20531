// What the runtime hands to a stage's kernel, for one tile.
#pragma once

#include <array>

#include "cnc/program.hpp"
#include "cnc/types.hpp"

namespace cnc {

constexpr int max_axes = 10;
constexpr Index rows_per_group = 4;  // See cnc/row_groups.hpp.

using Point = std::array<Index, max_axes>;

// The points or cells from `lo` to `hi`, inclusive.
struct Box {
  int rank = 0;
  Point lo;
  Point hi;
};

// Cell x is at data[stride . (x - box.lo)].
struct View {
  std::byte* data = nullptr;
  Box box;
  Point stride;
};

// The rows of a plane, where they are a ring. Both numbers are in cells, and are whole rows.
struct Ring {
  Index length = 0;
  Index turn = 0;  // How much further on each plane starts than the one that it is written over. Less than `length`.

  // Where a plane starts that has been written over so many times.
  [[nodiscard]] constexpr Index start(Index times) const { return floor_mod(times * turn, length); }
};

// A mark stands for so many cells in a row of memory.
constexpr Index cells_per_mark = 64;

// The cells of a buffer that are brought there only when a step reads them. Offsets count cells from its `data`.
class Gaps {
 public:
  const bool* present = nullptr;

  virtual void fill(Index offset) = 0;

 protected:
  ~Gaps() = default;
};

struct Buffer : View {
  bool fed = false;  // The tile reads cells here that it makes itself, so its writes must come here too.
  Ring ring;
  Index word_stride = 0;  // Bytes between the words of a cell, where each word has planes of its own.
  bool* marks = nullptr;  // If not null, a scatter sets those of the cells that it touches.
  Gaps* gaps = nullptr;
};

// Moves cells between a tile's folded scratch and the blocks that enter and leave it, a plane at a time.
class Streams {
 public:
  virtual void load(int buffer, Index wave) = 0;
  virtual void store(int buffer, Index wave) = 0;

  // The first plane from `wave` on that has anything to move.
  [[nodiscard]] virtual Index next_move(Index wave) const = 0;

 protected:
  ~Streams() = default;
};

struct TileFrame {
  const Arguments* arguments = nullptr;
  const Box* box = nullptr;

  // In a streamed buffer, the stride of the streamed axis is the distance between planes. Plane w is the
  // (w - first_wave) mod planes -th, where first_wave is that of box.lo, less (w - first_wave) * drift cells.
  const Buffer* buffers = nullptr;
  Streams* streams = nullptr;
};

struct CoarseFrame {
  const Arguments* arguments = nullptr;
  const Index* bounds = nullptr;
  const View* blocks = nullptr;  // Each over its ranged indices.
};

struct CoarseCode {
  void (*run)(const CoarseFrame&) = nullptr;
  void (*initial)(const CoarseFrame&, int block, void* cell) = nullptr;  // Its `else`, or what a write starts as.
};

struct StageCode {
  Index (*run)(const TileFrame&) = nullptr;  // Returns the number of steps that it ran.
  const CoarseCode* coarse = nullptr;
  const int* words = nullptr;  // For each buffer, the parts that a folded cell lies in. Null if all are whole.
  Index (*run_with_gaps)(const TileFrame&) = nullptr;  // If it gathers: the same, for buffers that may have gaps.
};

// Strides are in elements.
struct Reducer {
  void (*reset)(void* cells, Index count) = nullptr;
  void (*combine)(void* into, Index into_stride, const void* from, Index from_stride, Index count) = nullptr;
};

}  // namespace cnc
