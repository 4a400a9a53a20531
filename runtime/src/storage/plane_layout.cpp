#include "storage/plane_layout.hpp"

#include "sets/box.hpp"
#include "storage/memory.hpp"

namespace cnc {
namespace {

constexpr Index line = cache_line;

// A load waits for a recent store whose address is the same within a page, and such addresses share a cache set too. So
// the rows that a step reads should lie far from the one that it writes, modulo a page.
class Padding {
 public:
  explicit Padding(Index element_size) : size_(element_size) {}

  // The stride of the next axis outwards, along which a step reads up to `reach` back.
  Index stride(Index cells, Index reach) {
    if (line % size_ != 0) return cells;
    const Index least = ceil_div(cells * size_, line) * line;
    if (least < long_enough) return least / size_;
    reach = std::clamp<Index>(reach, 1, farthest);
    Index best = least;
    Index fewest = clashes(least, reach);
    for (Index bytes = least + line; fewest > 0 && bytes < least + std::min(least / 4, page); bytes += line) {
      if (const Index count = clashes(bytes, reach); count < fewest) std::tie(best, fewest) = std::pair(bytes, count);
    }
    for (Index back = 1, inner = count_; back <= reach; ++back) {
      for (Index index = 0; index < inner && count_ < std::ssize(offsets_); ++index)
        offsets_[count_++] = offsets_[index] + back * best;
    }
    return best / size_;
  }

 private:
  static constexpr Index page = 4096;
  static constexpr Index near = 6 * line;
  static constexpr Index long_enough = 1024;  // Bytes. Padding a shorter row costs more cache than it saves time.
  static constexpr Index farthest = 4;

  // Planes take turns, so an older one lies now before and now behind.
  [[nodiscard]] Index clashes(Index bytes, Index reach) const {
    Index count = 0;
    for (Index back = -reach; back <= reach; ++back) {
      for (Index index = 0; back != 0 && index < count_; ++index)
        count += floor_mod(offsets_[index] + back * bytes + near, page) <= 2 * near ? 1 : 0;
    }
    return count;
  }

  Index size_;
  std::array<Index, 16> offsets_{};  // Bytes from a written row back to those that are read.
  Index count_ = 1;
};

}  // namespace

PlaneLayout lay_out_planes(const StagePlan& stage, const BufferPlan& buffer, const Box& tile, Index element_size) {
  const std::vector<int>& loops = stage.loops;
  const bool turns = buffer.turns();
  const auto length = [&](int axis) { return extent(tile, axis) + buffer.halo[axis]; };
  const auto shift = [&](int axis) { return turns ? buffer.shift[axis] : 0; };
  // A plane lies over the one that it replaces, and no row or slab of either may run into the other's next.
  const auto room = [&](int axis) {
    return length(axis) + (axis == loops.back() ? Index{buffer.planes} * buffer.drift : std::abs(shift(axis)));
  };

  // Room for the planes to drift into, in whole cache lines.
  Index drift = 0;
  for (const int axis : loops) drift += stage.wave[axis] * length(axis) * buffer.drift;
  drift = ceil_div(drift, line) * line;
  double cells = buffer.planes;
  for (auto axis = loops.begin() + 1; axis != loops.end(); ++axis) cells *= static_cast<double>(room(*axis));
  cells += static_cast<double>(drift);
  if (cells > static_cast<double>(largest_coordinate)) return {.bytes = cells * static_cast<double>(element_size)};

  PlaneLayout layout;
  Padding padding(element_size);
  Index count = 1;
  Index turn = 0;
  for (auto axis = loops.rbegin(); axis + 1 != loops.rend(); ++axis) {
    // A ring holds whole rows, so only those are padded.
    if (axis != loops.rbegin() && (!turns || axis == loops.rbegin() + 1))
      count = padding.stride(count, buffer.halo[*axis] + std::abs(shift(*axis)));
    layout.stride[*axis] = count;
    turn -= shift(*axis) * count;
    count *= room(*axis);
  }
  if (turns) layout.ring = {count, floor_mod(turn, count)};
  count = padding.stride(count + Index{buffer.planes} * buffer.drift, buffer.planes - 1);
  layout.stride[loops.front()] = count;

  // The tile's own first cell of each row starts a cache line.
  layout.lead = drift * element_size;
  if (line % element_size == 0) layout.lead += floor_mod(-buffer.halo[loops.back()] * element_size, line);
  layout.bytes = static_cast<double>(layout.lead + count * element_size * buffer.planes);
  return layout;
}

}  // namespace cnc
