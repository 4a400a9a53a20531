#include "runs/memory_plan.hpp"

#include <fmt/format.h>

#include "cuts/roles.hpp"
#include "model/errors.hpp"
#include "model/quantities.hpp"
#include "phases/stage_traits.hpp"

namespace cnc {
namespace {

constexpr double process_bytes = 32 << 20;  // The program, its threads and MPI.
constexpr double copies_in_window = 3;      // What crosses a cut arrives, is worked on, and leaves.

// All in bytes, and for all ranks together.
class MemoryPlanner {
 public:
  MemoryPlanner(const Program& program, const SingleRun& whole, const Cuts& cuts, const Wishes& wishes, int ranks)
      : whole_(whole.execution()), cuts_(cuts), parts_(cuts.parts()), wishes_(wishes), ranks_(ranks) {
    const Signature& signature = whole.signature();
    for (const Signature::Array& input : signature.inputs) {
      const double bytes = bytes_of(input, whole.sizes(), program.item_types);
      inputs_ += bytes;
      holders_[input.item_name] += bytes;
    }
    for (std::size_t output = 0; output < signature.outputs.size(); ++output) {
      const double bytes = bytes_of(signature.outputs[output], whole.sizes(), program.item_types);
      outputs_ += bytes;
      if (!wishes.leaves_memory[output]) held_outputs_ += 2 * bytes;
      if (!wishes.leaves_memory[output] || cuts.obstacle()) holders_[signature.outputs[output].item_name] += bytes;
    }
  }

  MemoryPlan run(double memory, bool may_run_in_phases) {
    const double budget = (memory - process_bytes) * ranks_;
    const Bookmark::Replayed* const resumed =
        wishes_.resumed != nullptr && wishes_.resumed->replayed ? &*wishes_.resumed->replayed : nullptr;
    const History history = resumed != nullptr ? resumed_history(*resumed) : Replay::large_history(cuts_, budget / 16);
    const double round_bytes = history_per_round(history);
    const double rounds = history.items.empty() ? 0 : static_cast<double>(parts_[history.leader].length());
    const double uncut = inputs_ + outputs_ + std::max(whole_.predicted_bytes() * ranks_, round_bytes * rounds);
    const double fixed = cuts_.obstacle() ? uncut : inputs_ * ranks_ + held_outputs_ + working_bytes(history);
    if (resumed == nullptr && uncut <= budget) return {.in_phases = whole_.in_phases()};
    if (resumed == nullptr && fixed + round_bytes * rounds <= budget)
      return {.needs_windows = true, .in_phases = whole_.in_phases()};

    std::optional<Replay> replay;
    // Phases hold every array that is not folded for a whole window, and not only the history.
    const bool in_phases = may_run_in_phases && can_run_in_phases(parts_.problem()) &&
                           whole_.array_bytes() <= fixed + 1.25 * round_bytes * rounds;
    if (!history.items.empty() && !cuts_.obstacle() && (resumed != nullptr || wishes_.resumed == nullptr)) {
      const Replay::Budget left{budget - fixed, std::max(round_bytes, in_phases ? whole_.array_bytes() / rounds : 0) +
                                                    (outputs_ - held_outputs_ / 2) / rounds};
      replay = resumed != nullptr ? resumed_replay(*resumed, history, left) : Replay::plan(cuts_, history, left);
    }
    if (!replay) refuse(memory, std::min(uncut, fixed + round_bytes * rounds));
    return {true, std::move(replay), in_phases};
  }

 private:
  [[nodiscard]] const std::string& name_of(int item) const { return parts_.problem().plan.items[item].name; }

  double history_per_round(const History& history) {
    double bytes = 0;
    for (const auto& [item, own] :
         history.items.empty() ? BytesByItem{} : Replay::bytes_per_round(cuts_, history.leader)) {
      if (!history.items.contains(item)) continue;
      bytes += own;
      holders_[name_of(item)] += own * static_cast<double>(parts_[history.leader].length());
    }
    return bytes;
  }

  // What any window needs besides the history, judged by the middle and the end of each loop.
  double working_bytes(const History& history) {
    double bytes = 0;
    const auto counts = [&](const Link& link) { return !history.holds(parts_, link); };
    for (int leader = 0; leader < parts_.size(); ++leader) {
      if (parts_[leader].role != Part::Role::leader) continue;
      const Cut half = halfway(parts_, leader);
      const BytesByItem crossing = bytes_left(parts_, {parts_.start(), half}, counts);
      const Cut end = keeping_pace(parts_, half, leader, parts_[leader].length());
      const BytesByItem remaining = bytes_left(parts_, {parts_.start(), end}, counts);
      bytes += copies_in_window * std::max(total_bytes(crossing), total_bytes(remaining));
      for (const BytesByItem* items : {&crossing, &remaining}) {
        for (const auto& [item, own] : *items) holders_[name_of(item)] = std::max(holders_[name_of(item)], own);
      }
    }
    return bytes;
  }

  [[nodiscard]] std::vector<Cut> resumed_cuts(const Bookmark::Replayed& resumed) const {
    std::vector<Cut> kept;
    for (const Progress& progress : resumed.cuts) {
      std::optional<Cut> cut = cut_with(cuts_, progress);
      if (!cut) throw RunError("the cuts of the checkpoint do not fit this program");
      kept.push_back(std::move(*cut));
    }
    return kept;
  }

  [[nodiscard]] History resumed_history(const Bookmark::Replayed& resumed) const {
    History history{cuts_.leader(resumed_cuts(resumed).at(0))};
    for (int item = 0; item < std::ssize(parts_.problem().plan.items); ++item) {
      if (std::ranges::count(resumed.items, name_of(item)) > 0) history.items.insert(item);
    }
    return history;
  }

  [[nodiscard]] std::optional<Replay> resumed_replay(const Bookmark::Replayed& resumed, const History& history,
                                                     const Replay::Budget& budget) const {
    const Replay replay(cuts_, history, resumed_cuts(resumed), budget);
    const std::optional<Cut> cut = cut_with(cuts_, wishes_.resumed->progress);
    return cut && replay.fits_from(*cut) ? std::optional(replay) : std::nullopt;
  }

  [[noreturn]] void refuse(double memory, double needed) const {
    constexpr std::size_t most_named = 4;
    std::vector<std::pair<double, std::string>> largest;
    for (const auto& [item, bytes] : holders_) largest.emplace_back(bytes, item);
    std::ranges::sort(largest, std::greater());
    std::vector<std::string> shares;
    for (const auto& [bytes, item] : largest) {
      if (shares.size() < most_named && bytes >= largest[0].first / 100)
        shares.push_back(fmt::format("{} of [{}]", byte_count(bytes), item));
    }
    throw RunError(fmt::format("no plan fits in {} of memory: a rank needs about {} to keep {}{}", byte_count(memory),
                               byte_count(needed / ranks_ + process_bytes),
                               shares.empty() ? "its tiles" : fmt::to_string(fmt::join(shares, ", ")),
                               wishes_.resumed == nullptr ? "" : "; a run goes on with the plan of its checkpoint"));
  }

  const Execution& whole_;
  const Cuts& cuts_;
  const Parts& parts_;
  const Wishes& wishes_;
  int ranks_;
  double inputs_ = 0;
  double outputs_ = 0;
  double held_outputs_ = 0;  // They are collected, and then copied.
  std::map<std::string, double> holders_;
};

}  // namespace

MemoryPlan plan_memory(const Program& program, const SingleRun& whole, const Cuts& cuts, const Wishes& wishes,
                       int ranks, bool may_run_in_phases) {
  std::optional<double> memory = wishes.memory;
  if (!memory && wishes.resumed != nullptr && wishes.resumed->replayed)
    memory = wishes.resumed->replayed->memory / ranks;
  if (!memory) return {.in_phases = whole.execution().in_phases()};
  MemoryPlan plan = MemoryPlanner(program, whole, cuts, wishes, ranks).run(*memory, may_run_in_phases);
  plan.bytes = *memory * ranks;
  return plan;
}

}  // namespace cnc
