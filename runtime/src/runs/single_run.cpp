#include "runs/single_run.hpp"

#include <chrono>

#include "cuts/window_plan.hpp"
#include "model/errors.hpp"
#include "mpi/check.hpp"
#include "mpi/communicator.hpp"
#include "runs/host.hpp"

namespace cnc {
namespace {

// Collective. Throws if --trap-nan found something on any rank.
void add_nested_work(const Host& host, const Communicator* world, Outcome& outcome) {
  constexpr int counts = 4;
  const std::array<Index, counts> own{host.steps, host.super_steps, host.unstopped, host.findings.has_finding()};
  std::vector<std::array<Index, counts>> all(world == nullptr ? 1 : world->size(), own);
  if (world != nullptr)
    check_mpi(MPI_Allgather(own.data(), counts, MPI_INT64_T, all.data(), counts, MPI_INT64_T, world->handle()));
  std::vector<RankStatistics>& ranks = outcome.statistics.ranks;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const auto [steps, super_steps, unstopped, has_finding] = all[rank];
    if (has_finding != 0) host.findings.throw_least();
    outcome.unstopped += unstopped;
    if (rank >= ranks.size()) continue;
    ranks[rank].steps += steps;
    ranks[rank].super_steps += super_steps;
  }
}

}  // namespace

std::vector<ElementRun> all_elements(const Signature::Array& array, std::span<const Index> sizes) {
  const Index count = element_count(shape(array, sizes));
  return count > 0 ? std::vector{ElementRun{0, count}} : std::vector<ElementRun>{};
}

SingleRun::SingleRun(const Program& program, const Signature& signature, std::vector<Index> sizes, const Tuning& tuning,
                     const Communicator* world, Offload* offload)
    : program_(program), signature_(signature), sizes_(std::move(sizes)), tuning_(tuning), world_(world) {
  if (program.run_untiled == nullptr) {
    execution_.emplace(program, sizes_, tuning, world == nullptr ? 0 : world->rank(),
                       world == nullptr ? 1 : world->size(), offload);
  } else if (world != nullptr) {
    throw UsageError("this program is untiled: it runs on one rank");
  }
}

SingleRun::SingleRun(const SingleRun& whole, WindowPlan window, bool in_phases)
    : program_(whole.program_),
      signature_(whole.signature_),
      sizes_(whole.sizes_),
      tuning_(whole.tuning_),
      world_(whole.world_),
      execution_(std::in_place, whole.execution(), std::move(window), in_phases) {}

std::vector<ElementRun> SingleRun::needed(int input) const {
  return execution_ ? execution_->needed(input) : all_elements(signature_.inputs[input], sizes_);
}

std::vector<ElementRun> SingleRun::stored(int output) const {
  return execution_ ? execution_->stored(output) : all_elements(signature_.outputs[output], sizes_);
}

Execution::SumOrders SingleRun::sum_orders() const {
  return execution_ ? execution_->sum_orders() : Execution::SumOrders{};
}

Outcome SingleRun::run(Arguments arguments, const RunControl& control) {
  Host host{{.threads = tuning_.threads, .machine = tuning_.machine}, control.interrupt, trap::Findings(world_)};
  arguments.sizes = sizes_.data();
  arguments.host = &host;
  Outcome outcome;
  if (execution_) {
    try {
      outcome.statistics = execution_->run(arguments, world_, control);
    } catch (const RunError&) {  // All ranks fail alike.
      host.findings.throw_least();
      throw;
    }
  } else {
    const auto start = std::chrono::steady_clock::now();
    together(nullptr, [&] { program_.run_untiled(arguments); });
    outcome.statistics.ranks.push_back(
        {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
  }
  add_nested_work(host, world_, outcome);
  return outcome;
}

}  // namespace cnc
