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
std::string shared_arguments(const Job& job, const RedistributeOptions& options) {
  std::string text =
      fmt::format("{} {} {} {}", job.shape, job.element_size, static_cast<int>(options.method), options.chunk_bytes);
  for (const BlockCyclic* layout : {&job.from, &job.to}) {
    for (const CyclicAxis& axis : layout->axes) text += fmt::format(" {} {} {}", axis.block, axis.ranks, axis.first);
    text += fmt::format("{}", layout->members);
  }
  return text;
}

void check_sizes(const Job& job, const RedistributeOptions& options, int ranks) {
  if (job.shape.empty() || std::ranges::min(job.shape) < 0) {
    throw RunError(fmt::format("redistribute: {} is not the shape of an array", job.shape));
  }
  if (job.element_size < 1 || job.element_size > most_message_bytes / ranks) {
    throw RunError(fmt::format("redistribute: an element must have 1 to {} bytes", most_message_bytes / ranks));
  }
  if (options.chunk_bytes < 1 || options.chunk_bytes > most_message_bytes) {
    throw RunError(fmt::format("redistribute: a chunk must have 1 to {} bytes", most_message_bytes));
  }
  auto bytes = static_cast<double>(job.element_size);
  for (const Index extent : job.shape) bytes *= static_cast<double>(std::max<Index>(extent, 1));
  const double longest_cycle = static_cast<double>(std::ranges::max(job.shape)) * ranks;
  if (std::max(bytes, longest_cycle * static_cast<double>(job.element_size)) > most_array_bytes) {
    throw RunError(fmt::format("redistribute: an array of shape {} is too large", job.shape));
  }
}

void check_array(const char* role, const Job& job, const BlockCyclic& layout, const void* array,
                 const Communicator& world) {
  check_layout(role, job.shape, layout, world.rank(), world.size());
  if (array == nullptr && local_strides(job, layout, world.rank()).back() > 0) {
    throw RunError(fmt::format("redistribute: rank {} has cells of the {}, but no array", world.rank(), role));
  }
}

struct PreparedPhase {
  Phase phase;
  Messages messages;
  std::vector<std::byte> result;  // Empty for the last, which writes the caller's array.
};

std::vector<PreparedPhase> prepare_phases(Job job, const Communicator& world, const RedistributeOptions& options,
                                          const MachineCosts& costs) {
  job.from = with_clipped_blocks(job.shape, job.from);
  job.to = with_clipped_blocks(job.shape, job.to);
  const Strategy strategy = choose_strategy(job, world.size(), options, costs);
  std::vector<PreparedPhase> prepared;
  for (const Phase& phase : strategy.phases) {
    const bool last = &phase == &strategy.phases.back();
    const Index bytes = last ? 0 : local_strides(phase.job, phase.job.to, world.rank()).back();
    prepared.push_back({phase, messages_of(phase.job, world.rank()), std::vector<std::byte>(bytes)});
  }
  return prepared;
}

}  // namespace

RedistributeReport run(const Job& job, const void* source, void* target, const Communicator& world,
                       const RedistributeOptions& options, const MachineCosts& costs) {
  const std::string arguments = shared_arguments(job, options);
  const bool agrees = world.broadcast(arguments) == arguments;
  std::vector<PreparedPhase> phases;
  together(&world, [&] {
    if (!agrees) throw RunError(fmt::format("redistribute: ranks 0 and {} give different arguments", world.rank()));
    check_sizes(job, options, world.size());
    check_array("source", job, job.from, source, world);
    check_array("target", job, job.to, target, world);
    phases = prepare_phases(job, world, options, costs);
  });

  RedistributeReport report;
  const auto* input = static_cast<const std::byte*>(source);
  for (auto& [phase, messages, result] : phases) {
    std::byte* output = ++report.phases == std::ssize(phases) ? static_cast<std::byte*>(target) : result.data();
    const LocalArrays arrays(phase.job, world.rank(), input, output);
    if (phase.method == ExchangeMethod::collective) {
      exchange_collectively(messages, arrays, collective_passes(phase.job, options), world);
      ++report.collective_phases;
    } else {
      exchange_in_rounds(messages, arrays, static_cast<Index>(options.chunk_bytes), world);
    }
    report.messages_sent += std::ssize(messages.sent);
    for (const Message& message : messages.sent) report.bytes_sent += message.cells * job.element_size;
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
