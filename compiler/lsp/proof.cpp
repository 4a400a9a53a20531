#include "lsp/proof.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "passes/schedule.hpp"
#include "passes/schedule_errors.hpp"
#include "poly/prove.hpp"

namespace cncc::lsp {
namespace {

std::vector<StageSummary> summarise(const passes::Schedule& schedule) {
  std::vector<StageSummary> summaries;
  for (const passes::Stage& stage : schedule.stages) {
    const auto name = [&](const passes::Statement& statement) { return schedule.flow.actions[statement.action].name; };
    StageSummary& summary =
        summaries.emplace_back(StageSummary{{}, name(stage.statements[stage.dominant]), stage.axes});
    for (const passes::Statement& statement : stage.statements) {
      if (std::ranges::count(summary.steps, name(statement)) == 0) summary.steps.push_back(name(statement));
    }
  }
  return summaries;
}

void judge(isl::ctx isl, const ir::Graph& graph, Verdict& verdict) {
  const std::optional<poly::Model> model = poly::prove(isl, graph, verdict.diagnostics);
  if (!model) return;
  if (const auto schedule = passes::prove_order(*model, verdict.diagnostics)) verdict.stages = summarise(*schedule);
}

}  // namespace

struct Proof::State {
  poly::Context isl;
  std::atomic<bool> abandoned = false;
  Verdict verdict;
  std::future<void> done;
};

Proof::Proof(const Document& document, std::function<void(const Verdict&)> finished)
    : state_(std::make_unique<State>()) {
  state_->verdict.diagnostics = document.diagnostics;
  state_->done = std::async(std::launch::async, [&state = *state_, &document, finished = std::move(finished)] {
    try {
      if (document.graph) judge(state.isl.get(), *document.graph, state.verdict);
    } catch (const std::exception&) {
      state.verdict.diagnostics.report(Code::too_complex, {}, "the analysis of this graph failed");
    }
    if (!state.abandoned) finished(state.verdict);
  });
}

Proof::~Proof() {
  state_->abandoned = true;
  // More than once, since each pass resumes isl as it ends.
  do {
    isl_ctx_abort(state_->isl.get().get());
  } while (wait(std::chrono::milliseconds(1)) == nullptr);
}

const Verdict* Proof::wait(std::chrono::milliseconds patience) const {
  return state_->done.wait_for(patience) == std::future_status::ready ? &state_->verdict : nullptr;
}

}  // namespace cncc::lsp
