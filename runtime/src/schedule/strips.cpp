#include "schedule/strips.hpp"

#include <cstring>

namespace cnc {
namespace {

constexpr Index line = cache_line;
constexpr Index long_row = 16;  // Cells. From here on, being contiguous matters more than being long.

// Rows or planes a multiple of this apart would compete for the same cache sets.
constexpr Index conflict_bytes = 1024;

Index padded(Index cells, Index size) {
  if (line % size != 0) return cells;
  const Index bytes = ceil_div(cells * size, line) * line;
  return (bytes % conflict_bytes == 0 ? bytes + line : bytes) / size;
}

}  // namespace

void PlaneStreams::start(const StageSpace& stage) {
  stage_ = &stage;
  if (lanes_.size() < stage.buffers.size()) lanes_.resize(stage.buffers.size());
  for (std::size_t buffer = 0; buffer < stage.buffers.size(); ++buffer) {
    for (Strips* strips : {&lanes_[buffer].loads, &lanes_[buffer].stores}) {
      strips->all.clear();
      strips->finished = 0;
      strips->next_wave = unbounded;
    }
  }
}

Index PlaneStreams::wave_of(const Point& cell) const {
  Index wave = 0;
  for (const int axis : stage_->plan->loops) wave += stage_->plan->wave[axis] * cell[axis];
  return wave;
}

void PlaneStreams::open(int buffer, const Box& tile, Pool& pool, View& view) {
  const BufferPlan& plan = *stage_->buffers[buffer].plan;
  const std::vector<int>& loops = stage_->plan->loops;
  Lane& lane = lanes_[buffer];
  lane.element_size = stage_->buffers[buffer].element_size;
  const auto size = static_cast<Index>(lane.element_size);

  view.box = tile;
  for (const int axis : loops) view.box.lo[axis] -= plan.halo[axis];
  double cells = plan.planes;
  for (auto axis = loops.begin() + 1; axis != loops.end(); ++axis)
    cells *= static_cast<double>(extent(view.box, *axis));
  if (cells > static_cast<double>(largest_coordinate)) pool.allocate(cells);  // Throws, before a stride can overflow.

  view.stride = {};
  Index count = 1;
  for (auto axis = loops.rbegin(); axis + 1 != loops.rend(); ++axis) {
    view.stride[*axis] = count;
    count = padded(count * extent(view.box, *axis), size);
  }
  const auto bytes = static_cast<double>(count * size * plan.planes + line);
  if (bytes > lane.capacity) {
    lane.scratch = pool.allocate(bytes);
    lane.capacity = bytes;
  }
  // The tile's own first cell of each row starts a cache line.
  view.data = lane.scratch.data() + (line % size == 0 ? floor_mod(-plan.halo[loops.back()] * size, line) : 0);

  lane.view = view;
  view.stride[loops.front()] = count;
  lane.planes = plan.planes;
  lane.plane_bytes = count * size;
  lane.first_wave = lane.wave = wave_of(view.box.lo);
  lane.slot = 0;
}

PlaneStreams::Shape PlaneStreams::shape(const Box& cells) const {
  const StagePlan& plan = *stage_->plan;
  Shape shape;
  for (const int axis : plan.loops) {
    if (plan.wave[axis] != 0 && (shape.solved < 0 || extent(cells, axis) > extent(cells, shape.solved)))
      shape.solved = axis;
  }
  const auto merit = [&](int axis) {
    if (axis < 0) return Index{1};
    const bool contiguous = axis == plan.loops.back() && plan.wave[axis] == 0 && extent(cells, axis) >= long_row;
    return contiguous ? unbounded : extent(cells, axis);
  };
  for (const int axis : plan.loops) {
    if (axis == shape.solved) continue;
    if (merit(axis) > merit(shape.inner)) {
      shape.outer = std::exchange(shape.inner, axis);
    } else if (merit(axis) > merit(shape.outer)) {
      shape.outer = axis;
    }
  }
  return shape;
}

void PlaneStreams::add(int buffer, const View& outside, Box cells, Strips& strips) {
  const Lane& lane = lanes_[buffer];
  if (!intersect(cells, lane.view.box)) return;
  const auto size = static_cast<Index>(lane.element_size);
  const auto [solved, inner, outer] = shape(cells);

  Strip strip;
  strip.solved = {extent(cells, solved), 1, lane.view.stride[solved] * size, outside.stride[solved] * size};
  Box starts = cells;
  starts.hi[solved] = starts.lo[solved];
  for (const auto& [axis, step] : {std::pair{inner, &strip.inner}, std::pair{outer, &strip.outer}}) {
    if (axis < 0) continue;
    const Index wave = stage_->plan->wave[axis];
    *step = {extent(cells, axis), wave, lane.view.stride[axis] * size - wave * strip.solved.scratch,
             outside.stride[axis] * size - wave * strip.solved.outside};
    starts.hi[axis] = starts.lo[axis];
  }

  Point cell = starts.lo;
  do {
    strip.first_wave = wave_of(cell);
    strip.last_wave = strip.first_wave;
    for (const Strip::Step& step : {strip.solved, strip.outer, strip.inner})
      strip.last_wave += step.wave * (step.count - 1);
    strip.scratch = address(lane.view, cell, lane.element_size) - lane.view.data;
    strip.outside = address(outside, cell, lane.element_size);
    strips.all.push_back(strip);
    strips.next_wave = std::min(strips.next_wave, strip.first_wave);
  } while (advance(cell, starts));
}

template <bool Loading>
void PlaneStreams::move(Lane& lane, Strips& strips, Index wave) {
  if (wave < strips.next_wave) return;
  if (wave != lane.wave) {
    lane.slot = wave == lane.wave + 1 && lane.slot + 1 < lane.planes ? lane.slot + 1
                : wave == lane.wave + 1                              ? 0
                                                                     : (wave - lane.first_wave) % lane.planes;
    lane.wave = wave;
  }
  std::byte* const plane = lane.view.data + lane.slot * lane.plane_bytes;
  const auto copy = [&](std::byte* scratch, std::byte* outside, const Strip::Step& step, Index count) {
    std::byte* const into = Loading ? scratch : outside;
    const std::byte* const from = Loading ? outside : scratch;
    if (count == 1 && lane.element_size == 4) {
      std::memcpy(into, from, 4);
    } else {
      copy_row(into, Loading ? step.scratch : step.outside, from, Loading ? step.outside : step.scratch, count,
               lane.element_size);
    }
  };

  Index next_wave = unbounded;
  for (std::size_t index = strips.finished; index < strips.all.size(); ++index) {
    const Strip& strip = strips.all[index];
    if (strip.last_wave > wave) next_wave = std::min(next_wave, strip.first_wave);
    if (strip.last_wave <= wave && index == strips.finished) ++strips.finished;
    if (wave < strip.first_wave || wave > strip.last_wave) continue;

    const Index ahead = wave - strip.first_wave;
    std::byte* scratch = plane + strip.scratch + ahead * strip.solved.scratch;
    std::byte* outside = strip.outside + ahead * strip.solved.outside;
    for (Index row = 0, left = ahead; row < strip.outer.count && left >= 0;
         ++row, left -= strip.outer.wave, scratch += strip.outer.scratch, outside += strip.outer.outside) {
      // The solved axis, at left - inner.wave * (position in the row), must stay within its count.
      const Index first = std::max<Index>(left - strip.solved.count + 1, 0);
      if (strip.inner.wave == 0 && first > 0) continue;
      const Index count = (strip.inner.wave == 0 ? strip.inner.count : std::min(strip.inner.count, left + 1)) - first;
      if (count > 0)
        copy(scratch + first * strip.inner.scratch, outside + first * strip.inner.outside, strip.inner, count);
    }
  }
  strips.next_wave = next_wave;
}

void PlaneStreams::load(int buffer, Index wave) { move<true>(lanes_[buffer], lanes_[buffer].loads, wave); }

void PlaneStreams::store(int buffer, Index wave) { move<false>(lanes_[buffer], lanes_[buffer].stores, wave); }

Index PlaneStreams::next_move(Index wave) const {
  Index next = unbounded;
  for (std::size_t buffer = 0; buffer < stage_->buffers.size(); ++buffer) {
    next = std::min({next, lanes_[buffer].loads.next_wave, lanes_[buffer].stores.next_wave});
  }
  return std::max(next, wave);
}

}  // namespace cnc
