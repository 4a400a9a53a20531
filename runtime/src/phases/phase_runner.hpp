// Calls a stage's kernel on parts of a phase, in the items' arrays.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "model/run_control.hpp"
#include "phases/item_arrays.hpp"
#include "phases/phase_order.hpp"
#include "phases/private_sums.hpp"
#include "phases/sparse_sums.hpp"
#include "phases/stage_traits.hpp"

namespace cnc {

// A phase with the slots that it works in. These are reused, since a phase may be over in less time than an
// allocation takes.
struct OpenPhase : Phase {
  struct Use {
    int slot = 0;  // Among its array's.
    bool apart = false;
    std::unique_ptr<PrivateSums> sums;
  };

  std::vector<Use> uses;  // At least one for each buffer.
};

class PhaseRunner {
 public:
  struct Settings {
    int threads = 1;
    double expected_steps = 0;
    std::vector<bool> given_sizes;  // For each stage.
    std::optional<Index> jitter;    // Seeds chains of any shape that is right, as a test.
  };

  PhaseRunner(const RunContext& run, const Settings& settings, const RunControl& control, const ArrayShapes& shapes,
              const ItemArrays& arrays, SparseSums& sparse, Pool& pool, std::chrono::steady_clock::time_point start);

  [[nodiscard]] const StageTraits& traits(int stage) const { return traits_[stage]; }
  [[nodiscard]] bool is_interruptible() const { return control_.interrupt != nullptr; }
  [[nodiscard]] const Tiling& tiling(int stage) const { return run_.graph.tiling(stage); }

  // `shared` has the axes along which parts of the phase will run at the same time.
  void open(const Phase& phase, AxisSet shared, OpenPhase& opened) const;

  // Runs the phase's points within the box, tile by tile. Throws RunError.
  void run(int worker, const OpenPhase& phase, Box box);

  // Once all its points have run.
  void close(const OpenPhase& phase) const;

  [[nodiscard]] bool combines_sparsely(int stage) const { return sparse_.combines(stage); }

  // Returns false if the phase must run as any other does.
  bool combine_sparsely(const Phase& phase) { return sparse_.combine(phase, arrays_); }

  void report(RankOutcome& outcome);

 private:
  struct Frame {
    std::vector<Buffer> buffers;
    std::vector<const View*> sources;  // What each is a copy of, if it is an array's.
  };

  struct alignas(cache_line) Lane {
    std::atomic<Index> steps = 0;
    Index calls = 0;
    std::vector<Frame> frames;      // For each stage.
    std::vector<SuperItem> leaves;  // For each buffer.
    std::vector<TraceEvent> trace;
  };

  [[nodiscard]] Adder adder_for(const BufferTraits& buffer) const;
  [[nodiscard]] SuperItem fresh_sums(int stage, int buffer, const Box& points) const;
  void call_kernel(int worker, const OpenPhase& phase, const Point& index, const Box& box);
  void reset_combined(const OpenPhase& phase, int buffer, const Box& box) const;
  void count(int worker, int stage, const Point& index, Index steps, double start);
  [[nodiscard]] double now() const;

  const RunContext& run_;
  const Problem& problem_;
  const Settings& settings_;
  const RunControl& control_;
  const ArrayShapes& shapes_;
  const ItemArrays& arrays_;
  SparseSums& sparse_;
  Pool& pool_;
  std::chrono::steady_clock::time_point start_;
  std::vector<StageTraits> traits_;
  std::vector<Lane> lanes_;
};

}  // namespace cnc
