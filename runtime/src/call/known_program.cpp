#include "call/known_program.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "model/calibration.hpp"

namespace cnc {
namespace {

// Enough for the levels of a multigrid cycle that the caller drives.
constexpr std::size_t most_idle_runs = 16;
constexpr std::size_t most_settled_sizes = 256;

std::array<std::string_view, 3> texts_of(const Program& program) {
  const auto text = [](const char* start) { return start == nullptr ? "" : start; };
  return {program.signature, text(program.plan), text(program.second_plan)};
}

}  // namespace

// The machine is that of a communicator's rank 0, so it may differ from one call to the next.
bool RunKey::operator==(const RunKey& other) const {
  const auto facts = [](const RunKey& key) {
    const Machine& machine = key.machine;
    return std::tie(key.sizes, key.options, key.rank, key.ranks, machine.threads, machine.first_cache,
                    machine.second_cache, machine.last_cache_share, machine.costs.calibrated);
  };
  return facts(*this) == facts(other) && std::ranges::all_of(cost_fields, [&](const auto& field) {
           const auto& [name, cost] = field;
           return machine.costs.*cost == other.machine.costs.*cost;
         });
}

std::shared_ptr<KnownProgram> KnownProgram::of(const Program& program) {
  // Never destroyed, since another thread may still be calling when the process exits.
  static auto& all = *new std::map<const Program*, std::shared_ptr<KnownProgram>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<KnownProgram>& known = all[&program];
  if (!known || !known->is_still(program)) known = std::make_shared<KnownProgram>(program);
  return known;
}

KnownProgram::KnownProgram(const Program& program)
    : program_(program),
      item_types_(program.item_types.begin(), program.item_types.end()),
      stages_{program.stages, program.second_stages},
      signature_(parse_signature(program.signature)) {
  for (const std::string_view text : texts_of(program)) texts_.emplace_back(text);
}

// A plugin that is unloaded, changed and loaded again puts another program at the same address.
bool KnownProgram::is_still(const Program& program) const {
  return std::ranges::equal(texts_, texts_of(program)) && std::ranges::equal(item_types_, program.item_types) &&
         std::ranges::equal(stages_, std::array{program.stages, program.second_stages});
}

// Sizes that a `let` computes may depend on typed parameters, so those are never remembered.
std::vector<Index> KnownProgram::sizes(const PartialSizes& given, const std::vector<InputShape>& shapes,
                                       const std::function<void(std::vector<Index>& sizes)>& derive) {
  if (!signature_.derived_sizes.empty()) return settle_sizes(signature_, given, shapes, derive);
  std::vector<Index> sizes = remembered_sizes(given, shapes);
  if (derive) derive(sizes);
  return sizes;
}

std::vector<Index> KnownProgram::remembered_sizes(const PartialSizes& given, const std::vector<InputShape>& shapes) {
  PartialSizes key = given;
  for (const InputShape& input : shapes) {
    key.insert(key.end(), {std::nullopt, input.input});
    key.insert(key.end(), input.shape.begin(), input.shape.end());
  }
  const std::scoped_lock lock(mutex_);
  if (const auto found = settled_.find(key); found != settled_.end()) return found->second;
  if (settled_.size() == most_settled_sizes) settled_.clear();
  return settled_.emplace(key, settle_sizes(signature_, given, shapes)).first->second;
}

PreparedRun KnownProgram::take(RunKey key, const Tuning& tuning, const Communicator* world, Offload* offload) {
  if (offload == nullptr) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(idle_, key, &PreparedRun::key); found != idle_.end()) {
      PreparedRun prepared = std::move(*found);
      idle_.erase(found);
      prepared.run->move_to(world);
      return prepared;
    }
  }
  auto run = std::make_unique<GraphRun>(program_, signature_, key.sizes, tuning, world, offload);
  PreparedRun prepared{std::move(key), std::move(run)};
  for (int input = 0; input < std::ssize(signature_.inputs); ++input)
    prepared.needed.push_back(prepared.run->needed(input));
  return prepared;
}

void KnownProgram::keep(PreparedRun run) {
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(run));
  if (idle_.size() > most_idle_runs) idle_.pop_back();
}

}  // namespace cnc
