// Decides when a run saves a checkpoint, and whether it then goes on.
#pragma once

#include <chrono>

#include "checkpoints/folder.hpp"
#include "cli/results.hpp"
#include "runs/piecewise_run.hpp"

namespace cnc {

// Thrown on every rank by a run that has saved itself and must leave. `what()` says how to go on.
class Paused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// SIGUSR1 asks for a checkpoint, and SIGTERM or SIGUSR2 for a last one. Its functions are collective.
class Checkpointer {
 public:
  // `values` are those of the typed parameters. Throws if the folder has a checkpoint of another run.
  Checkpointer(const Program& program, const Signature& signature, const RunOptions& options,
               std::span<const Index> sizes, const void* const* values, const Communicator* world);

  [[nodiscard]] const CheckpointFolder& folder() const { return folder_; }
  [[nodiscard]] const Bookmark* resumed() const { return folder_.latest() ? &folder_.latest()->bookmark : nullptr; }

  // Every rank has the whole of each input. Throws if they are not those of the checkpoint.
  void begin(const std::vector<HostArray>& inputs, KeptValues& values);

  // To be called between pieces. Throws Paused.
  void save_if_due(PiecewiseRun& run, Results& results);

  // A run that has finished saves its results instead.
  static void ignore_signals();

 private:
  using Clock = std::chrono::steady_clock;

  void tell(const std::string& text) const;

  const Signature& signature_;
  const Communicator* world_;
  std::chrono::duration<double> interval_;
  Identity identity_;
  CheckpointFolder folder_;
  Clock::time_point saved_at_;
};

}  // namespace cnc
