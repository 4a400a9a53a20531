#include "storage/strips.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace cnc {
namespace {

constexpr Index long_row = 16;  // Cells. From here on, being contiguous matters more than being long.

// The words of a cell must not share a cache set.
constexpr double cache_way = 4096;
constexpr double word_lag = 7 * 64;

}  // namespace

void PlaneStreams::start(const StageSpace& stage, const int* words) {
  if (std::exchange(stage_, &stage) == &stage) return;
  if (lanes_.size() < stage.buffers.size()) lanes_.resize(stage.buffers.size());
  for (std::size_t buffer = 0; buffer < stage.buffers.size(); ++buffer) {
    Lane& lane = lanes_[buffer];
    lane.plan = nullptr;
    lane.words = words == nullptr ? 1 : words[buffer];
    lane.word_size = stage.buffers[buffer].element_size / lane.words;
  }
}

Index PlaneStreams::wave_of(const Point& cell) const {
  Index wave = 0;
  for (const int axis : stage_->plan->loops) wave += stage_->plan->wave[axis] * cell[axis];
  return wave;
}

void PlaneStreams::open(int buffer, const Box& tile, Pool& pool, Buffer& view) {
  const BufferSpace& space = stage_->buffers[buffer];
  StreamPlan& plan = lanes_[buffer].own;
  static_cast<PlaneLayout&>(plan) =
      lay_out_planes(*stage_->plan, *space.plan, tile, static_cast<Index>(lanes_[buffer].word_size));
  for (StreamPlan::Strips* strips : {&plan.loads, &plan.stores}) {
    strips->all.clear();
    strips->first_wave = unbounded;
  }
  reopen(buffer, plan, tile, pool, view);
}

void PlaneStreams::reopen(int buffer, const StreamPlan& plan, const Box& tile, Pool& pool, Buffer& view) {
  const BufferPlan& folded = *stage_->buffers[buffer].plan;
  Lane& lane = lanes_[buffer];
  const double word_stride = lane.words == 1 ? plan.bytes : std::ceil(plan.bytes / cache_way) * cache_way + word_lag;
  if (const double bytes = word_stride * lane.words; bytes > lane.capacity) {
    lane.scratch = {};
    lane.scratch = pool.allocate(bytes);
    lane.capacity = bytes;
  }
  view.word_stride = static_cast<Index>(word_stride);
  view.data = lane.scratch.data() + plan.lead;
  view.ring = plan.ring;
  view.box.rank = tile.rank;
  for (int axis = 0; axis < tile.rank; ++axis) {
    view.box.lo[axis] = tile.lo[axis] - folded.halo[axis];
    view.box.hi[axis] = tile.hi[axis];
    view.stride[axis] = plan.stride[axis];
  }

  lane.plan = &plan;
  lane.view = &view;
  lane.blocks.clear();
  lane.planes = folded.planes;
  lane.plane_bytes = plan.stride[stage_->plan->loops.front()] * static_cast<Index>(lane.word_size);
  lane.drift_bytes = folded.drift * static_cast<Index>(lane.word_size);
  lane.first_wave = wave_of(view.box.lo);
  lane.wave = lane.slot = 0;
  lane.loads = lane.stores = {};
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

void PlaneStreams::add(int buffer, const View& outside, StridedBox cells, StreamPlan::Strips& strips) {
  add_block(buffer, outside.data);
  if (intersect(cells, lanes_[buffer].view->box)) add_strips(lanes_[buffer], outside, cells, strips);
}

void PlaneStreams::add_strips(const Lane& lane, const View& outside, const StridedBox& cells,
                              StreamPlan::Strips& strips) const {
  const StagePlan& plan = *stage_->plan;
  Strip strip{.block = lane.blocks.size() - 1};
  for (const int axis : plan.loops) {
    if (plan.wave[axis] != 0 && cells.step[axis] > 1) strip.period = std::lcm(strip.period, cells.step[axis]);
  }
  // The solved axis can make up for another axis of the wave only if they have the same step.
  for (const int axis : plan.loops) {
    const Index step = cells.step[axis];
    if (plan.wave[axis] == 0 || step == strip.period || extent(cells.box, axis) == 1) continue;
    const Index last = std::min(cells.box.hi[axis], cells.box.lo[axis] + strip.period - 1);
    for (Index first = cells.box.lo[axis]; first <= last; first += step) {
      StridedBox part = cells;
      part.set_axis(axis, first, cells.box.hi[axis], strip.period);
      add_strips(lane, outside, part, strips);
    }
    return;
  }

  const auto size = static_cast<Index>(lane.word_size);
  Box starts = cells.packed();
  const auto [solved, inner, outer] = shape(starts);
  View plane = *lane.view;
  plane.stride[plan.loops.front()] = 0;
  const auto step_along = [&](int axis) {
    const Index bytes = cells.step[axis] * size;
    const Strip::Step step{extent(starts, axis), plan.wave[axis], plane.stride[axis] * bytes,
                           outside.stride[axis] * bytes * lane.words};
    starts.hi[axis] = starts.lo[axis];
    return step;
  };
  strip.solved = step_along(solved);
  for (const auto& [axis, step] : {std::pair{inner, &strip.inner}, std::pair{outer, &strip.outer}}) {
    if (axis < 0) continue;
    *step = step_along(axis);
    step->scratch -= step->wave * strip.solved.scratch;
    step->outside -= step->wave * strip.solved.outside;
  }

  Point start = starts.lo;
  do {
    Point cell = start;
    for (int axis = 0; axis < starts.rank; ++axis)
      cell[axis] += (start[axis] - starts.lo[axis]) * (cells.step[axis] - 1);
    strip.first_wave = wave_of(cell) - lane.first_wave;
    strip.last_wave = strip.first_wave;
    for (const Strip::Step& step : {strip.solved, strip.outer, strip.inner})
      strip.last_wave += strip.period * step.wave * (step.count - 1);
    strip.scratch = address(plane, cell, lane.word_size) - plane.data;
    strip.outside = address(outside, cell, lane.word_size * lane.words) - outside.data;
    strips.all.push_back(strip);
    strips.first_wave = std::min(strips.first_wave, strip.first_wave);
  } while (advance(start, starts));
}

template <bool Loading>
void PlaneStreams::move(Lane& lane, const StreamPlan::Strips& strips, Cursor& cursor, Index wave) {
  if (wave < std::max(cursor.next_wave, strips.first_wave)) return;
  lane.slot += wave - std::exchange(lane.wave, wave);
  if (lane.slot >= lane.planes) lane.slot = lane.slot == lane.planes ? 0 : lane.slot % lane.planes;
  std::byte* const plane = lane.view->data + lane.slot * lane.plane_bytes - wave * lane.drift_bytes;
  const auto copy_straight = [&](std::byte* scratch, std::byte* outside, const Strip::Step& step, Index count) {
    for (int word = 0; word < lane.words; ++word, scratch += lane.view->word_stride, outside += lane.word_size) {
      std::byte* const into = Loading ? scratch : outside;
      const std::byte* const from = Loading ? outside : scratch;
      if (count == 1 && lane.word_size == 4) {
        std::memcpy(into, from, 4);
      } else {
        copy_row(into, Loading ? step.scratch : step.outside, from, Loading ? step.outside : step.scratch, count,
                 lane.word_size);
      }
    }
  };
  const Ring& ring = lane.plan->ring;
  const auto size = static_cast<Index>(lane.word_size);
  const Index ring_bytes = ring.length * size;
  const Index turned = ring.length > 0 ? ring.start(wave / lane.planes) * size : 0;
  // A run that crosses rows may pass the end of the ring, once and in either direction.
  const auto copy = [&](std::byte* scratch, std::byte* outside, const Strip::Step& step, Index count) {
    if (turned == 0) return copy_straight(scratch, outside, step, count);
    const Index beyond = scratch - plane + turned - ring_bytes;
    Index before_crossing = count;
    if ((beyond >= 0) != (beyond + (count - 1) * step.scratch >= 0))
      before_crossing = beyond < 0 ? ceil_div(-beyond, step.scratch) : beyond / -step.scratch + 1;
    copy_straight(scratch + turned - (beyond >= 0 ? ring_bytes : 0), outside, step, before_crossing);
    if (before_crossing == count) return;
    copy_straight(scratch + before_crossing * step.scratch + turned - (beyond >= 0 ? 0 : ring_bytes),
                  outside + before_crossing * step.outside, step, count - before_crossing);
  };

  Index next_wave = unbounded;
  for (std::size_t index = cursor.finished; index < strips.all.size(); ++index) {
    const Strip& strip = strips.all[index];
    if (strip.last_wave > wave) next_wave = std::min(next_wave, strip.first_wave);
    if (strip.last_wave <= wave && index == cursor.finished) ++cursor.finished;
    if (wave < strip.first_wave || wave > strip.last_wave) continue;

    Index ahead = wave - strip.first_wave;
    if (strip.period > 1) {
      if (ahead % strip.period != 0) continue;
      ahead /= strip.period;
    }
    std::byte* scratch = plane + strip.scratch + ahead * strip.solved.scratch;
    std::byte* outside = lane.blocks[strip.block] + strip.outside + ahead * strip.solved.outside;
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
  cursor.next_wave = next_wave;
}

void PlaneStreams::load(int buffer, Index wave) {
  Lane& lane = lanes_[buffer];
  move<true>(lane, lane.plan->loads, lane.loads, wave - lane.first_wave);
}

void PlaneStreams::store(int buffer, Index wave) {
  Lane& lane = lanes_[buffer];
  move<false>(lane, lane.plan->stores, lane.stores, wave - lane.first_wave);
}

Index PlaneStreams::next_move(Index wave) const {
  Index next = unbounded;
  for (const Lane& lane : std::span(lanes_).first(stage_->buffers.size())) {
    if (lane.plan == nullptr) continue;
    const Index ahead = std::min(std::max(lane.loads.next_wave, lane.plan->loads.first_wave),
                                 std::max(lane.stores.next_wave, lane.plan->stores.first_wave));
    if (ahead < unbounded) next = std::min(next, lane.first_wave + ahead);
  }
  return std::max(next, wave);
}

}  // namespace cnc
