#include "gpu/pipeline.hpp"

#include <atomic>

#include "storage/super_item.hpp"

namespace cnc::gpu {
namespace {

constexpr std::size_t most_tiles_in_flight = 8;  // So that the host's idea of progress stays near the truth.
constexpr Index most_blocks = 1 << 14;

}  // namespace

unsigned blocks_for(Index threads) {
  return static_cast<unsigned>(std::min(ceil_div(threads, block_threads), most_blocks));
}

Copy plan_copy(const View& into, const View& from, const Box& cells, std::size_t element_size, std::size_t word_size) {
  const auto size = static_cast<Index>(element_size);
  const auto word = static_cast<int>(word_size);
  Copy copy{address(into, cells.lo, element_size), address(from, cells.lo, element_size), word, 1};
  const auto add = [&](const Copy::Loop& loop) {
    copy.words *= loop.count;
    if (loop.count == 1) return;
    Copy::Loop* const inner = copy.depth > 0 ? &copy.loops[copy.depth - 1] : nullptr;
    if (inner != nullptr && loop.into_stride == inner->count * inner->into_stride &&
        loop.from_stride == inner->count * inner->from_stride) {
      inner->count *= loop.count;
    } else {
      copy.loops[copy.depth++] = loop;
    }
  };
  add({size / word, word, word});
  for (int axis = cells.rank - 1; axis >= 0; --axis)
    add({extent(cells, axis), into.stride[axis] * size, from.stride[axis] * size});
  return copy;
}

bool is_pending(const Stored& stored) {
  return stored.valid() && stored.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

Pipeline::Pipeline(const Driver& driver, LoadedKernels kernels, const StagingSettings& settings)
    : driver_(driver),
      device_(settings.device),
      kernels_(std::move(kernels)),
      fault_(driver_.pinned_memory(sizeof(Fault))),
      loads_(driver_, settings),
      stores_(driver_, settings),
      compute_stream_(driver_.stream()),
      loaded_(driver_.event()),
      next_event_(driver_.event()) {
  new (fault_.get()) Fault;
  storer_ = std::thread([this] {
    for (std::function<void()> job; store_jobs_.pop(job), job;) job();
  });
}

Pipeline::~Pipeline() {
  store_jobs_.push({});
  storer_.join();
}

void Pipeline::start(Clock::time_point start, bool trace) {
  start_ = start;
  tracing_ = trace;
  if (!trace) return;
  driver_.select(device_);
  origin_ = record_next_event();
  driver_.wait(origin_);
  origin_seconds_ = now();
}

Handle Pipeline::record_next_event() {
  driver_.record(next_event_, compute_stream_);
  return std::exchange(next_event_, driver_.event());
}

void Pipeline::add_to_trace(TraceEvent event, GpuLane lane, double start, double end) {
  event.thread = static_cast<int>(lane);
  event.start = start;
  event.end = end;
  const std::lock_guard lock(trace_mutex_);
  trace_.push_back(std::move(event));
}

bool Pipeline::has_fault() const { return std::atomic_ref(fault().raised).load(std::memory_order_acquire); }

// The kernels after a fault do nothing, so no value may leave the device from then on.
void Pipeline::refuse_after_fault() const {
  if (has_fault()) throw std::runtime_error("a step has failed on the GPU");
}

void Pipeline::begin_tile(const TraceEvent& name) {
  refuse_after_fault();
  driver_.select(device_);
  if (in_flight_.size() == most_tiles_in_flight) retire_oldest_tile();
  for (; !downloads_.empty() && !is_pending(downloads_.front()); downloads_.pop_front()) downloads_.front().get();
  tile_.name = name;
  ++beat_;
}

void Pipeline::begin_compute() {
  if (tracing_) tile_.started = record_next_event();
}

void Pipeline::end_tile() {
  tile_.ended = record_next_event();
  in_flight_.push_back(tile_);
}

void Pipeline::retire_oldest_tile() {
  const TileInFlight& tile = in_flight_.front();
  driver_.wait(tile.ended);
  if (tracing_) {
    add_to_trace(tile.name, GpuLane::compute, origin_seconds_ + driver_.seconds(origin_, tile.started),
                 origin_seconds_ + driver_.seconds(origin_, tile.ended));
  }
  in_flight_.pop_front();
}

void Pipeline::upload(const View& into, std::size_t element_size, std::span<const Piece> pieces) {
  const double start = now();
  loads_.upload(into, element_size, pieces);
  driver_.record(loaded_, loads_.stream());
  driver_.hold(compute_stream_, loaded_);
  if (tracing_) add_to_trace(tile_.name, GpuLane::load, start, now());
}

void Pipeline::copy(const View& into, const View& from, const Box& cells, std::size_t element_size) {
  Copy copy = plan_copy(into, from, cells, element_size, element_size % 8 == 0 ? 8 : element_size % 4 == 0 ? 4 : 1);
  void* argument = &copy;
  launch(kernels_.copy, blocks_for(copy.words), 0, &argument);
}

void Pipeline::launch(void* kernel, unsigned blocks, int shared_bytes, void** arguments) {
  driver_.launch(kernel, blocks, shared_bytes, arguments, compute_stream_);
}

Stored Pipeline::download(const View& from, Usage& usage, std::size_t element_size, std::vector<Piece> pieces,
                          Memory kept) {
  if (usage.computed == next_event_) record_next_event();
  usage.beat = beat_ + 1;
  const auto outcome = std::make_shared<std::promise<void>>();
  usage.stored = downloads_.emplace_back(outcome->get_future());
  store_jobs_.push([=, this, computed = usage.computed, name = tile_.name, pieces = std::move(pieces)]() mutable {
    try {
      const Memory alive = std::move(kept);
      driver_.select(device_);
      if (computed) driver_.wait(computed);
      refuse_after_fault();
      const double start = now();
      stores_.download(from, element_size, pieces);
      if (tracing_) add_to_trace(name, GpuLane::store, start, now());
    } catch (...) {
      outcome->set_exception(std::current_exception());
      return;
    }
    outcome->set_value();
  });
  return usage.stored;
}

bool Pipeline::is_idle(const Usage& usage) const {
  return !is_pending(usage.stored) &&
         (!usage.computed || (usage.computed != next_event_ && driver_.reached(usage.computed)));
}

void Pipeline::wait(const Usage& usage) {
  if (usage.computed == next_event_) record_next_event();
  if (usage.computed) driver_.wait(usage.computed);
  if (usage.stored.valid()) usage.stored.get();
}

void Pipeline::drain() {
  for (const Stored& download : downloads_) download.wait();
  for (; !downloads_.empty(); downloads_.pop_front()) downloads_.front().get();
  driver_.select(device_);
  while (!in_flight_.empty()) retire_oldest_tile();
  driver_.wait(record_next_event());
  refuse_after_fault();
}

void Pipeline::report(RankStatistics& statistics, std::vector<TraceEvent>& trace) {
  statistics.bytes_to_device = loads_.take_bytes_moved();
  statistics.bytes_from_device = stores_.take_bytes_moved();
  trace.insert(trace.begin(), trace_.begin(), trace_.end());
  trace_.clear();
}

}  // namespace cnc::gpu
