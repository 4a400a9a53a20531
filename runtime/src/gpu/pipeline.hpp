// The three streams of a device. The caller's thread loads a tile while the device computes earlier ones, and a thread
// of the pipeline's own stores what those made. Only one caller may use it at a time.
#pragma once

#include <tbb/concurrent_queue.h>

#include <chrono>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "gpu/kernels.hpp"
#include "gpu/staging.hpp"
#include "model/statistics.hpp"
#include "storage/memory.hpp"

namespace cnc::gpu {

using Stored = std::shared_future<void>;

bool is_pending(const Stored& stored);

// For a kernel that goes round if it has fewer threads than it wants.
unsigned blocks_for(Index threads);

// With as few loops as the strides allow. The size of a word divides that of an element.
Copy plan_copy(const View& into, const View& from, const Box& cells, std::size_t element_size, std::size_t word_size);

// The last work that was queued on a piece of device memory.
struct Usage {
  Handle computed;  // An event of the compute stream, which follows any load too.
  Stored stored;
  Index beat = 0;  // When that ends if all phases take equally long: a tile is stored while the next computes.
};

class Pipeline {
 public:
  using Clock = std::chrono::steady_clock;

  Pipeline(const Driver& driver, LoadedKernels kernels, const StagingSettings& settings);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  void start(Clock::time_point start, bool trace);

  // A tile's work lies between the first and the last of these. It is given this name in the trace.
  void begin_tile(const TraceEvent& name);
  void begin_compute();
  void end_tile();

  // Into memory that no queued work uses. Later work on the compute stream waits for it.
  void upload(const View& into, std::size_t element_size, std::span<const Piece> pieces);

  // These go to the compute stream.
  void copy(const View& into, const View& from, const Box& cells, std::size_t element_size);
  void launch(void* kernel, unsigned blocks, int shared_bytes, void** arguments);
  [[nodiscard]] void* compute_stream() const { return compute_stream_.get(); }

  // Starts when the memory's last computation ends. `kept` stays alive until the host has the cells.
  Stored download(const View& from, Usage& usage, std::size_t element_size, std::vector<Piece> pieces, Memory kept);

  // Notes that the work about to be queued on the compute stream uses the memory.
  void use(Usage& usage) const {
    usage.computed = next_event_;
    usage.beat = std::max(usage.beat, beat_);
  }
  [[nodiscard]] bool is_idle(const Usage& usage) const;
  void wait(const Usage& usage);

  // Waits for all queued work. Even if it throws, nothing touches the host's memory afterwards.
  void drain();

  [[nodiscard]] Fault& fault() const { return *static_cast<Fault*>(fault_.get()); }
  [[nodiscard]] bool has_fault() const;
  void report(RankStatistics& statistics, std::vector<TraceEvent>& trace);

 private:
  struct TileInFlight {
    TraceEvent name;
    Handle started;
    Handle ended;
  };

  Handle record_next_event();
  void retire_oldest_tile();
  void refuse_after_fault() const;
  [[nodiscard]] double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  void add_to_trace(TraceEvent event, GpuLane lane, double start, double end);

  const Driver& driver_;
  int device_;
  LoadedKernels kernels_;
  Handle fault_;

  Staging loads_;
  Staging stores_;
  Handle compute_stream_;
  Handle loaded_;
  Handle next_event_;  // Recorded only when something must wait for it, or a tile ends.
  TileInFlight tile_;
  Index beat_ = 0;  // In which it computes.
  std::deque<TileInFlight> in_flight_;
  std::deque<Stored> downloads_;  // Whose outcome has not been looked at.

  Clock::time_point start_;
  bool tracing_ = false;
  Handle origin_;  // An event whose time the host knows.
  double origin_seconds_ = 0;
  std::mutex trace_mutex_;
  std::vector<TraceEvent> trace_;

  tbb::concurrent_bounded_queue<std::function<void()>> store_jobs_;  // An empty one ends the thread.
  std::thread storer_;
};

}  // namespace cnc::gpu
