// The proofs and the schedule of a document. They run on a thread of their own, since a hard graph takes seconds.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lsp/document.hpp"
#include "model/plan.hpp"

namespace cncc::lsp {

struct StageSummary {
  std::vector<std::string> steps;
  std::string main_step;  // The axes are over its variables.
  std::vector<cnc::AxisPlan> axes;
};

struct Verdict {
  Diagnostics diagnostics;           // All that `cncc check` reports.
  std::vector<StageSummary> stages;  // None after an error.
};

class Proof {
 public:
  // `finished` is called on the proof's thread. The document must outlive the proof.
  Proof(const Document& document, std::function<void(const Verdict&)> finished);

  // Abandons a proof that is still running, which then reports nothing.
  ~Proof();

  // Null if the proof does not end in this time.
  [[nodiscard]] const Verdict* wait(std::chrono::milliseconds patience) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cncc::lsp
