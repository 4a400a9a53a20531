// What one call of a program leaves for the next. Choosing a plan and tiles takes milliseconds, and a small run
// microseconds.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cli/sizes.hpp"
#include "model/signature.hpp"
#include "runs/graph_run.hpp"

namespace cnc {

// All that the choices of a run depend on, other than its program.
struct RunKey {
  std::vector<Index> sizes;
  std::vector<std::string> options;
  Machine machine;
  int rank = 0;
  int ranks = 1;

  bool operator==(const RunKey& other) const;
};

struct PreparedRun {
  RunKey key;
  std::unique_ptr<GraphRun> run;
  std::vector<std::vector<ElementRun>> needed;  // Of each input.
  std::vector<std::vector<ElementRun>> stored;  // Of each output, once the run has settled its sizes.
};

// Any thread may use it.
class KnownProgram {
 public:
  static std::shared_ptr<KnownProgram> of(const Program& program);

  explicit KnownProgram(const Program& program);

  [[nodiscard]] const Signature& signature() const { return signature_; }

  // What `settle_sizes` gives.
  [[nodiscard]] std::vector<Index> sizes(const PartialSizes& given, const std::vector<InputShape>& shapes,
                                         const std::function<void(std::vector<Index>& sizes)>& derive);

  // An earlier run with this key, which no other call can take until it is kept again, or else a new one.
  // `offload` lasts for one call, and a `stop` uses its run up, so a run with either must not be kept.
  [[nodiscard]] PreparedRun take(RunKey key, const Tuning& tuning, const Communicator* world, Offload* offload);
  void keep(PreparedRun run);

 private:
  [[nodiscard]] bool is_still(const Program& program) const;
  std::vector<Index> remembered_sizes(const PartialSizes& given, const std::vector<InputShape>& shapes);

  const Program& program_;
  std::vector<std::string> texts_;
  std::vector<ElementType> item_types_;
  std::vector<const StageCode*> stages_;
  Signature signature_;
  std::mutex mutex_;
  std::map<PartialSizes, std::vector<Index>> settled_;  // By the given sizes, followed by the shapes.
  std::list<PreparedRun> idle_;                         // The last one used comes first.
};

}  // namespace cnc
