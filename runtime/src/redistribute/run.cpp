#include "redistribute/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <string>

#include "model/errors.hpp"
#include "mpi/measure.hpp"
#include "redistribute/exchange.hpp"
#include "redistribute/strategy.hpp"

namespace cnc {
namespace redistribution {
namespace {

// MPI counts in `int`, and an all-to-all may carry a chunk and one element more for each rank.
constexpr Index most_message_bytes = std::numeric_limits<int>::max() / 2;

// Leaves room for sums of a few offsets.
constexpr double most_array_bytes = 0x1p60;

// All that the ranks must agree on.
std::string shared_arguments(const Problem& problem, const RedistributeOptions& options) {
  std::string text = fmt::format("{} {} {} {}", problem.shape, problem.element_size, static_cast<int>(options.method),
                                 options.chunk_bytes);
  for (const BlockCyclic* layout : {&problem.from, &problem.to}) {
    for (const CyclicAxis& axis : layout->axes) text += fmt::format(" {} {} {}", axis.block, axis.ranks, axis.first);
    text += fmt::format("{}", layout->members);
  }
  return text;
}

void check_sizes(const Problem& problem, const RedistributeOptions& options, int ranks) {
  if (problem.shape.empty() || std::ranges::min(problem.shape) < 0) {
    throw RunError(fmt::format("redistribute: {} is not the shape of an array", problem.shape));
  }
  if (problem.element_size < 1 || problem.element_size > most_message_bytes / ranks) {
    throw RunError(fmt::format("redistribute: an element must have 1 to {} bytes", most_message_bytes / ranks));
  }
  if (options.chunk_bytes < 1 || options.chunk_bytes > most_message_bytes) {
    throw RunError(fmt::format("redistribute: a chunk must have 1 to {} bytes", most_message_bytes));
  }
  auto bytes = static_cast<double>(problem.element_size);
  for (const Index extent : problem.shape) bytes *= static_cast<double>(std::max<Index>(extent, 1));
  const double longest_cycle = static_cast<double>(std::ranges::max(problem.shape)) * ranks;
  if (std::max(bytes, longest_cycle * static_cast<double>(problem.element_size)) > most_array_bytes) {
    throw RunError(fmt::format("redistribute: an array of shape {} is too large", problem.shape));
  }
}

void check_array(const char* role, const Problem& problem, const BlockCyclic& layout, const void* array,
                 const Communicator& world) {
  check_layout(role, problem.shape, layout, world.rank(), world.size());
  if (array == nullptr && local_strides(problem, layout, world.rank()).back() > 0) {
    throw RunError(fmt::format("redistribute: rank {} has cells of the {}, but no array", world.rank(), role));
  }
}

struct PreparedPhase {
  Phase phase;
  Messages messages;
  std::vector<std::byte> result;  // Empty for the last, which writes the caller's array.
};

std::vector<PreparedPhase> prepare_phases(Problem problem, const Communicator& world,
                                          const RedistributeOptions& options, const MachineCosts& costs) {
  problem.from = with_clipped_blocks(problem.shape, problem.from);
  problem.to = with_clipped_blocks(problem.shape, problem.to);
  const Strategy strategy = choose_strategy(problem, world.size(), options, costs);
  std::vector<PreparedPhase> prepared;
  for (const Phase& phase : strategy.phases) {
    const bool last = &phase == &strategy.phases.back();
    const Index bytes = last ? 0 : local_strides(phase.problem, phase.problem.to, world.rank()).back();
    prepared.push_back({phase, messages_of(phase.problem, world.rank()), std::vector<std::byte>(bytes)});
  }
  return prepared;
}

}  // namespace

RedistributeReport run(const Problem& problem, const void* source, void* target, const Communicator& world,
                       const RedistributeOptions& options, const MachineCosts& costs) {
  const std::string arguments = shared_arguments(problem, options);
  const bool agrees = world.broadcast(arguments) == arguments;
  std::vector<PreparedPhase> phases;
  together(&world, [&] {
    if (!agrees) throw RunError(fmt::format("redistribute: ranks 0 and {} give different arguments", world.rank()));
    check_sizes(problem, options, world.size());
    check_array("source", problem, problem.from, source, world);
    check_array("target", problem, problem.to, target, world);
    phases = prepare_phases(problem, world, options, costs);
  });

  RedistributeReport report;
  const auto* input = static_cast<const std::byte*>(source);
  for (auto& [phase, messages, result] : phases) {
    std::byte* output = ++report.phases == std::ssize(phases) ? static_cast<std::byte*>(target) : result.data();
    const LocalArrays arrays(phase.problem, world.rank(), input, output);
    if (phase.method == ExchangeMethod::collective) {
      exchange_collectively(messages, arrays, collective_passes(phase.problem, options), world);
      ++report.collective_phases;
    } else {
      exchange_in_rounds(messages, arrays, static_cast<Index>(options.chunk_bytes), world);
    }
    report.messages_sent += std::ssize(messages.sent);
    for (const Message& message : messages.sent) report.bytes_sent += message.cells * problem.element_size;
    input = output;
  }
  return report;
}

}  // namespace redistribution

RedistributeReport redistribute_bytes(const std::vector<Index>& shape, std::size_t element_size, const void* source,
                                      const BlockCyclic& from, void* target, const BlockCyclic& to,
                                      MPI_Comm communicator, const RedistributeOptions& options) {
  const Communicator world(communicator);
  return redistribution::run({shape, static_cast<Index>(element_size), from, to}, source, target, world, options,
                             agreed_costs(&world));
}

}  // namespace cnc
