// What a program built with `--gpu` hands to the runtime, which itself knows nothing of CUDA.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "cnc/gpu.hpp"

namespace cnc::gpu {

// The CUDA calls that the runtime needs. A call that fails throws std::runtime_error with its name.
class Driver {
 public:
  using Handle = std::shared_ptr<void>;
  using Uuid = std::array<char, 16>;

  [[nodiscard]] virtual int count_devices() const = 0;
  virtual void select(int device) const = 0;  // For this thread.
  [[nodiscard]] virtual Uuid uuid(int device) const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  [[nodiscard]] virtual int most_shared_bytes(int device) const = 0;  // For a block whose kernel has asked for them.

  // These two never throw. The first gives nothing where CUDA does not work.
  [[nodiscard]] virtual std::optional<int> selected() const = 0;
  virtual void select_again(int device) const = 0;

  [[nodiscard]] virtual Handle device_memory(std::size_t bytes) const = 0;
  [[nodiscard]] virtual Handle pinned_memory(std::size_t bytes) const = 0;
  [[nodiscard]] virtual Handle stream() const = 0;
  [[nodiscard]] virtual Handle event() const = 0;
  [[nodiscard]] virtual Handle library(const void* image) const = 0;
  [[nodiscard]] virtual void* kernel(const Handle& library, const char* name) const = 0;  // Ready to launch.
  virtual void ask_for_shared_bytes(void* kernel, int bytes, int device) const = 0;

  virtual void copy(void* into, const void* from, std::size_t bytes, const Handle& stream) const = 0;
  virtual void launch(void* kernel, unsigned blocks, int shared_bytes, void** arguments,
                      const Handle& stream) const = 0;
  virtual void record(const Handle& event, const Handle& stream) const = 0;
  virtual void hold(const Handle& stream, const Handle& until_event) const = 0;

  [[nodiscard]] virtual bool reached(const Handle& event) const = 0;
  virtual void wait(const Handle& event) const = 0;
  [[nodiscard]] virtual double seconds(const Handle& from_event, const Handle& to_event) const = 0;

 protected:
  ~Driver() = default;
};

// How the terms of a tile's steps reach one buffer of partial values. See cnc/gpu_sums.hpp.
struct SumKernel {
  int buffer = 0;
  unsigned loops_of_cells = 0;  // A bit for each loop of the CPU's kernel that leads from cell to cell.
  bool has_rows = false;        // Some rows have a total of their own.
};

// The kernel of a tier beyond the first has `_TIER` after its name.
struct StageKernel {
  const char* name = nullptr;  // None if the stage's steps cannot run on a GPU,
  const char* obstacle = "";   // for this reason.
  Sweep sweep;
  BlockShapes shapes;
  bool combines = false;       // Some of its buffers hold partial values.
  std::span<const int> terms;  // For each term of its steps, a buffer of the same item.
  std::span<const SumKernel> sums;
};

// What a coarse step `on gpu` is called with.
struct StreamFrame : CoarseFrame {
  void* stream = nullptr;
};

// How many tiles hold a block of each kind at once, while one loads, one computes and one stores.
struct Copies {
  int loaded = 0;   // From the load until the tile is computed.
  int scratch = 0;  // While it is computed.
  int stored = 0;   // From then until it is stored.
  int updated = 0;  // All along.
};

struct Code {
  const Driver* driver = nullptr;
  const void* image = nullptr;  // The kernels, as nvcc wrote them.
  std::span<const StageKernel> stages;
  Copies copies;
  std::size_t parameter_bytes = 0;
  void (*write_parameters)(const Arguments&, void* into) = nullptr;
};

}  // namespace cnc::gpu

namespace cnc {

int run_main(const Program& program, const gpu::Code* gpu, int argc, char** argv);

}  // namespace cnc
