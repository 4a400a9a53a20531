#include "cnc/nested.hpp"

#include <tbb/global_control.h>

#include <deque>

#include "execution/parsed.hpp"
#include "io/reports.hpp"
#include "runs/graph_run.hpp"
#include "runs/host.hpp"

namespace cnc {

struct NestedRun::State {
  const Program& program;
  Host& host;
  const Signature& signature;
  std::vector<Index> sizes;
  std::vector<const void*> values;
  std::deque<HostArray> arrays;  // The inputs, and then the outputs.
  std::vector<const void*> inputs;
  std::vector<void*> outputs;
  std::size_t taken = 0;

  void* add_array(const Signature::Array& array) {
    return arrays.emplace_back(program.item_types[array.item], shape(array, sizes), all_elements(array, sizes)).data();
  }
};

NestedRun::NestedRun(const Program& program, void* host, std::initializer_list<Index> sizes,
                     std::initializer_list<const void*> values)
    : state_(new State{program, *static_cast<Host*>(host), parsed_signature(program.signature), sizes, values}) {}

NestedRun::~NestedRun() { delete state_; }

void* NestedRun::next_input() {
  void* const data = state_->add_array(state_->signature.inputs[state_->inputs.size()]);
  state_->inputs.push_back(data);
  return data;
}

const void* NestedRun::next_output() { return state_->outputs[state_->taken++]; }

void NestedRun::run() {
  State& state = *state_;
  Host& host = state.host;
  // The outer run's workers keep their threads while they wait for this step.
  const tbb::global_control more_threads(tbb::global_control::max_allowed_parallelism,
                                         2 * static_cast<std::size_t>(std::max(host.tuning.threads, 1)));
  const RunControl control{.interrupt = host.interrupt};
  Arguments arguments{nullptr, state.values.data(), state.inputs.data()};
  GraphRun run(state.program, state.signature, state.sizes, host.tuning, nullptr);
  state.sizes = run.settle(arguments, control);
  for (const Signature::Array& output : state.signature.outputs) state.outputs.push_back(state.add_array(output));
  arguments.outputs = state.outputs.data();
  const RankStatistics total = total_of(run.finish(arguments, control));
  host.steps += total.steps;
  host.super_steps += total.super_steps;
  host.unstopped += run.unstopped();
}

}  // namespace cnc
