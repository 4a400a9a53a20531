#include "runs/graph_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpi/communicator.hpp"
#include "runs/stopping_run.hpp"
#include "runs/windowed_run.hpp"

namespace cnc {

GraphRun::GraphRun(const Program& program, const Signature& signature, const std::vector<Index>& sizes,
                   const Tuning& tuning, const Communicator* world, Offload* offload, const Wishes& wishes)
    : signature_(signature), sizes_(sizes) {
  if (signature.stop) {
    // The clock decides how long segments are, and so must not decide which stages are worth a GPU.
    if (offload != nullptr)
      typical_execution(program, signature, sizes, tuning, world == nullptr ? 1 : world->size(), offload);
    pieces_ = std::make_unique<StoppingRun>(program, signature, sizes, tuning, world, offload, wishes);
  } else if (WindowedRun::may_be_needed(program, signature, sizes, wishes)) {
    auto windows = std::make_unique<WindowedRun>(program, signature, sizes, tuning, world, offload, wishes);
    obstacle_ = windows->obstacle();
    single_ = windows->take_whole_if_enough();
    if (!single_) pieces_ = std::move(windows);
  } else {
    single_ = std::make_unique<SingleRun>(program, signature, sizes, tuning, world, offload);
  }
}

std::vector<ElementRun> GraphRun::needed(int input) const {
  return single_ ? single_->needed(input) : all_elements(signature_.inputs[input], sizes_);
}

const std::vector<Index>& GraphRun::settle(const Arguments& arguments, const RunControl& control) {
  if (single_) return sizes_;
  while (pieces_->advance(arguments, control)) {
    for (int output = 0; output < std::ssize(signature_.outputs); ++output) pieces_->collect(output);
  }
  return sizes_ = pieces_->sizes();
}

std::vector<ElementRun> GraphRun::stored(int output) const {
  return single_ ? single_->stored(output) : pieces_->stored(output);
}

Statistics GraphRun::finish(const Arguments& arguments, const RunControl& control) {
  auto [statistics, unstopped] = single_ ? single_->run(arguments, control) : pieces_->finish(arguments, control);
  for (std::size_t size = 0; size < sizes_.size(); ++size)
    statistics.sizes.emplace_back(signature_.size_name(size), sizes_[size]);
  statistics.stopped = pieces_ && pieces_->stopped();
  if (unstopped > 0) {
    statistics.warnings.push_back(fmt::format("{} of a used graph reached the limit before the `stop` test held",
                                              unstopped == 1 ? "1 run" : fmt::format("{} runs", unstopped)));
  }
  if (signature_.stop && !statistics.stopped) {
    const auto& [name, limit] = statistics.sizes[signature_.stop->size];
    statistics.warnings.push_back(
        fmt::format("the run reached its limit {} = {} before the `stop` test held", name, limit));
    ++unstopped;
  }
  unstopped_ = unstopped;
  return std::move(statistics);
}

std::unique_ptr<Execution> typical_execution(const Program& program, const Signature& signature,
                                             const std::vector<Index>& sizes, const Tuning& tuning, int ranks,
                                             Offload* offload) {
  if (!signature.stop) return std::make_unique<Execution>(program, sizes, tuning, 0, ranks, offload);
  constexpr Index typical_rounds = 100;
  StopPace pace(signature, sizes);
  const std::vector<Index> segment = segment_sizes(
      sizes, signature.stop->size, 0, pace.first_test(typical_rounds).value_or(pace.limit()), /*is_final=*/true);
  if (offload != nullptr) return std::make_unique<Execution>(*program.segment, segment, tuning, 0, ranks, offload);
  const Execution trial(*program.segment, segment, tuning, 0, ranks);
  return std::make_unique<Execution>(*program.segment, segment,
                                     segment_tuning(*program.segment, tuning, trial.sum_orders()), 0, ranks);
}

}  // namespace cnc
