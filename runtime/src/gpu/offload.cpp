#include "gpu/offload.hpp"

#include <fmt/format.h>

#include <set>

#include "cnc/ranges.hpp"
#include "cnc/view_index.hpp"
#include "dataflow/step_errors.hpp"
#include "dataflow/tile_runner.hpp"
#include "gpu/device_tile.hpp"
#include "gpu/grant.hpp"
#include "gpu/stage_cost.hpp"
#include "model/errors.hpp"
#include "tiling/sum_order.hpp"

namespace cnc::gpu {
namespace {

constexpr double most_lane_bytes = 4 << 20;
constexpr int most_lanes = 8;

class GpuOffload final : public Offload {
 public:
  GpuOffload(const Settings& settings, int threads, bool only_explains, Grant grant)
      : code_(*settings.code),
        forced_(settings.device == Settings::Device::gpu),
        only_explains_(only_explains),
        threads_(threads),
        grant_(std::move(grant)) {}

  FixedSizes choose(Problem& problem, const Tuning& tuning, const Machine& machine, const FixedSizes& kept) override {
    const std::vector<TileSizes> sizes = choose_tile_sizes(problem, tuning, machine, kept);
    FixedSizes own;
    for (int stage = 0; stage < std::ssize(sizes); ++stage) {
      if (problem.stages[stage].pieces.empty()) continue;
      const Offer offer{problem, stage, tuning, machine, sizes[stage], kept.contains(stage)};
      problem.plan.stages[stage].notes.push_back("device: " + choose_stage(offer, own));
      if (own.contains(stage)) {
        chosen_.insert(stage);
      } else {
        chosen_.erase(stage);
      }
    }
    if (only_explains_ || chosen_.empty() || pipeline_) return own;
    largest_element_ = std::ranges::max(problem.element_sizes);
    open_pipeline();
    return own;
  }

  void start(Pipeline::Clock::time_point start, Pool& pool, bool trace) override {
    if (has_failed_) reopen_pipeline();
    if (!pipeline_) return;
    residency_.emplace(*memory_, *pipeline_, pool);
    pipeline_->start(start, trace);
  }

  bool run(const TilePorts& ports, TileResult& result) override {
    const TileGraph& graph = ports.run.graph;
    if (!takes(graph, ports.tile)) return false;
    std::vector<Edge> staying = result.signals.edges;
    std::erase_if(staying, [&](const Edge& edge) { return !takes(graph, edge.tile); });
    const auto coarse = has_kernel(ports.tile.stage) ? std::nullopt : choose_coarse(graph, ports.tile, /*on_gpu=*/true);
    result.coarse = coarse.has_value();
    result.steps = coarse ? coarse->replaced : count_instances(ports.stage, ports.tile.box);
    gpu_steps_ += result.steps;

    const auto index = std::span(ports.tile.index).first(graph.tiling(ports.tile.stage).indices().rank);
    DevicePorts device_ports(ports, std::move(staying), *residency_, *pipeline_);
    blaming_steps([&] {
      std::unique_lock lock(mutex_);
      pipeline_->begin_tile({.rank = ports.run.rank, .stage = ports.tile.stage, .tile = {index.begin(), index.end()}});
      if (coarse) {
        queue_coarse_tile(device_ports, *coarse);
      } else {
        queue_kernel_tile(device_ports, code_, loaded(ports.tile.stage));
      }
      pipeline_->end_tile();
      residency_->end_tile(static_cast<std::size_t>(std::min(reserved_, grant_.memory)));
      lock.unlock();
      device_ports.wait_for_exports();
    });
    return true;
  }

  void finish() override {
    residency_.reset();
    if (pipeline_) blaming_steps([&] { pipeline_->drain(); });
  }

  void report(RankStatistics& statistics, std::vector<TraceEvent>& trace) override {
    statistics.gpu_steps = gpu_steps_.exchange(0);
    if (pipeline_) pipeline_->report(statistics, trace);
  }

 private:
  // One stage, and how the CPU would run it.
  struct Offer {
    const Problem& problem;
    int stage = 0;
    const Tuning& tuning;
    const Machine& machine;
    const TileSizes& sizes;
    bool is_kept = false;  // The sizes are those of a checkpoint.
  };

  void open_pipeline() {
    const auto lane_bytes = static_cast<std::size_t>(std::min(grant_.memory / 16, most_lane_bytes));
    pipeline_.emplace(
        *code_.driver, grant_.kernels,
        StagingSettings{grant_.device, std::clamp(threads_, 2, most_lanes), std::max(lane_bytes, largest_element_)});
    memory_.emplace(*code_.driver, *pipeline_, static_cast<std::size_t>(grant_.memory));
  }

  // A segment that fails beyond its `stop` is tried again, but a fault stays in the kernels and in all queued work.
  void reopen_pipeline() {
    code_.driver->select(grant_.device);
    memory_.reset();
    pipeline_.reset();
    grant_.kernels = load_kernels(code_, grant_.device, grant_.shared_bytes);
    open_pipeline();
    has_failed_ = false;
  }

  [[nodiscard]] const LoadedStage& loaded(int stage) const { return grant_.kernels.stages[stage]; }
  [[nodiscard]] bool has_kernel(int stage) const { return code_.stages[stage].name != nullptr; }

  [[nodiscard]] bool takes(const TileGraph& graph, const Tile& tile) const {
    return chosen_.contains(tile.stage) && (has_kernel(tile.stage) || choose_coarse(graph, tile, /*on_gpu=*/true));
  }

  [[nodiscard]] std::optional<std::string> find_obstacle(const Problem& problem, int stage) const {
    const StagePlan& plan = problem.plan.stages[stage];
    if (!has_kernel(stage) && std::ranges::none_of(plan.coarse.steps, &CoarsePlan::on_gpu))
      return code_.stages[stage].obstacle;
    for (const BufferPlan& buffer : plan.buffers) {
      if (problem.plan.items[buffer.item].reducer >= 0 && !has_kernel(stage))
        return "its coarse steps take part in a reduction";
    }
    return grant_.absent;
  }

  [[nodiscard]] std::string describe_planes(const Problem& problem, int stage) const {
    const LoadedStage& kernel = loaded(stage);
    std::string text;
    for (int fold = 0; fold < count_folds(kernel.sweep, kernel.shape); ++fold) {
      const int item = problem.plan.stages[stage].buffers[kernel.sweep.folded[fold]].item;
      text += fmt::format(", [{}] folded to {}", problem.plan.items[item].name,
                          kernel.sweep.in_place[fold] && kernel.sweep.planes[fold] == 2 ? "one plane" : "a few planes");
    }
    return text;
  }

  [[nodiscard]] std::string describe_kernel(const Problem& problem, int stage) const {
    if (!has_kernel(stage)) return "its coarse steps `on gpu` run on the GPU";
    const BlockShape& shape = loaded(stage).shape;
    const std::string extents =
        fmt::to_string(fmt::join(std::span(shape.extent).first(code_.stages[stage].sweep.rank), " x "));
    if (!shape.by_passes) {
      return fmt::format("runs on the GPU, in blocks of {} points{}", extents, describe_planes(problem, stage));
    }
    return fmt::format("runs on the GPU, in blocks of {} points that keep up to {} waves in {} bytes of shared memory",
                       extents, shape.depth, shape.shared_bytes);
  }

  // Adds the stage's sizes if it takes the stage, and returns its note.
  std::string choose_stage(const Offer& offer, FixedSizes& taken) {
    const auto& [problem, stage, tuning, machine, sizes, is_kept] = offer;
    if (const auto obstacle = find_obstacle(problem, stage)) return "stays on the CPU: " + *obstacle;
    const StageCost cost(problem, stage, loaded(stage), code_.copies, machine, grant_.memory);
    const bool given = is_kept || has_given_sizes(problem.stages[stage], tuning);
    // The bits of a sum follow from its tiles, and must not depend on the device or on its free memory.
    const bool rounds = has_rounding_sums(problem.plan, problem.plan.stages[stage]);
    TileSizes own = sizes;
    if (!given && !rounds) {
      own.sizes = cost.choose(tuning.volume ? std::optional(sizes.sizes) : std::nullopt);
      if (own.sizes != sizes.sizes || !tuning.volume) own.reason = "chosen for the GPU and its memory";
    }

    const double on_cpu = TileCost(problem.stages[stage], machine).estimate(sizes.sizes).seconds;
    const double on_gpu = cost.seconds(own.sizes);
    const std::string times = fmt::format("predicted {:.2g} s on the GPU and {:.2g} s on the CPU", on_gpu, on_cpu);
    if (!forced_ && !pays_.emplace(stage, on_gpu < on_cpu).first->second) return "stays on the CPU: " + times;

    const StageCost::Footprint footprint = cost.footprint(own.sizes);
    const double bytes = footprint.held;
    if (bytes > grant_.memory) {
      const std::string problem_text =
          fmt::format("a {} tile of ({}) needs {:.0f} bytes of device memory, and may use {:.0f}",
                      fmt::join(own.sizes, "x"), problem.plan.stages[stage].steps.front(), bytes, grant_.memory);
      if ((!forced_ && !given) || loaded(stage).combines) return "stays on the CPU: " + problem_text;
      throw UsageError(
          fmt::format("{}; give {}more --device-memory", problem_text, given ? "a smaller --tile or " : ""));
    }
    taken[stage] = own;
    reserved_ = std::max(reserved_, footprint.pipelined - footprint.handed_on);
    return fmt::format("{}, with {:.2f} MiB for a tile and {:.2f} MiB for the pipeline; {}",
                       describe_kernel(problem, stage), bytes / (1 << 20), footprint.pipelined / (1 << 20), times);
  }

  // The pipeline throws as soon as it finds that a step has failed.
  void blaming_steps(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      has_failed_ = true;
      if (!pipeline_->has_fault()) throw;
      const Fault& fault = pipeline_->fault();
      try {
        if (fault.is_thrown) throw std::runtime_error(fault.message.data());
        if (!fault.is_whole) not_an_index(fault.range.data(), fault.position, fault.value);
        outside_range(fault.range.data(), fault.position, fault.index, fault.first, fault.last);
      } catch (...) {
        rethrow_from(instance_name(fault.step.data(), std::span(fault.tag).first(fault.variables)));
      }
    }
  }

  const Code& code_;
  bool forced_;
  bool only_explains_;
  int threads_;
  Grant grant_;
  std::set<int> chosen_;
  std::map<int, bool> pays_;
  std::size_t largest_element_ = 0;
  double reserved_ = 0;  // Bytes that the pipeline needs, beside what the last tile left.
  std::atomic<Index> gpu_steps_ = 0;
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;  // For all that follows.
  std::optional<Pipeline> pipeline_;
  std::optional<DeviceMemory> memory_;
  std::optional<Residency> residency_;
};

}  // namespace

std::unique_ptr<Offload> open_offload(const Settings& settings, const Tuning& tuning, bool only_explains,
                                      const Communicator* world) {
  const bool forced = settings.device == Settings::Device::gpu;
  if (forced && settings.code == nullptr) throw UsageError("--device gpu needs a program that was built with --gpu");
  if (!settings.may_use_gpu()) return nullptr;
  Grant grant = find_device(settings, world);
  if (forced && grant.absent) throw RunError("--device gpu was given, but " + *grant.absent);
  return std::make_unique<GpuOffload>(settings, tuning.threads, only_explains, std::move(grant));
}

}  // namespace cnc::gpu
