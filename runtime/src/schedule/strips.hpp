// Moves the faces of a tile into and out of its folded scratch, plane by plane.
#pragma once

#include <vector>

#include "geometry/problem.hpp"
#include "schedule/block.hpp"

namespace cnc {

class PlaneStreams final : public Streams {
 public:
  // Forgets the last tile.
  void start(const StageSpace& stage);

  // Lays out a streamed buffer for the tile, in scratch that is kept from tile to tile.
  void open(int buffer, const Box& tile, Pool& pool, View& view);

  // Loads come in the order in which they are added.
  void add_load(int buffer, const View& from, Box cells) { add(buffer, from, cells, lanes_[buffer].loads); }
  void add_store(int buffer, const View& into, Box cells) { add(buffer, into, cells, lanes_[buffer].stores); }

  // The dimension that strips of this box run along. A block does well to make it its innermost.
  [[nodiscard]] int row_dimension(const Box& cells) const { return shape(cells).inner; }

  void load(int buffer, Index wave) override;
  void store(int buffer, Index wave) override;
  [[nodiscard]] Index next_move(Index wave) const override;

 private:
  // Up to two loops, and one more axis that follows from the wave. Strides are in bytes.
  struct Strip {
    struct Step {
      Index count = 1;
      Index wave = 0;  // How far the loop moves the wave, which the solved axis makes up for.
      Index scratch = 0;
      Index outside = 0;
    };

    Index first_wave = 0;
    Index last_wave = 0;
    Index scratch = 0;  // Within a plane.
    std::byte* outside = nullptr;
    Step solved;
    Step outer;
    Step inner;
  };

  struct Strips {
    std::vector<Strip> all;
    std::size_t finished = 0;  // At the front.
    Index next_wave = unbounded;
  };

  struct Lane {
    Memory scratch;
    double capacity = 0;
    View view;
    std::size_t element_size = 0;
    Index planes = 0;
    Index plane_bytes = 0;
    Index first_wave = 0;
    Index wave = 0;  // The last that was asked for,
    Index slot = 0;  // and its plane.
    Strips loads;
    Strips stores;
  };

  struct Shape {
    int solved = -1;
    int inner = -1;
    int outer = -1;
  };

  [[nodiscard]] Shape shape(const Box& cells) const;
  [[nodiscard]] Index wave_of(const Point& cell) const;
  void add(int buffer, const View& outside, Box cells, Strips& strips);

  template <bool Loading>
  static void move(Lane& lane, Strips& strips, Index wave);

  const StageSpace* stage_ = nullptr;
  std::vector<Lane> lanes_;  // For each buffer.
};

}  // namespace cnc
