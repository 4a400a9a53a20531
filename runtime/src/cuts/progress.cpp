#include "cuts/progress.hpp"

#include <fmt/core.h>

namespace cnc {
namespace {

std::string piece_name(const Plan& plan, int stage, const std::string& step) {
  const auto earlier = std::count_if(plan.stages.begin(), plan.stages.begin() + stage,
                                     [&](const StagePlan& other) { return std::ranges::count(other.steps, step) > 0; });
  return earlier == 0 ? step : fmt::format("{}#{}", step, earlier + 1);
}

Index next_value(const Part& part, Index rounds) {
  return part.downwards ? part.values.hi - rounds : part.values.lo + rounds;
}

}  // namespace

Progress progress_at(const Parts& parts, const Cut& cut) {
  const Plan& plan = parts.problem().plan;
  Progress progress;
  for (int stage = 0; stage < std::ssize(plan.stages); ++stage) {
    const int number = parts.of_stage(stage);
    if (number < 0 || cut[number] == 0) continue;
    const Part& part = parts[number];
    if (cut[number] == part.length()) {
      for (const std::string& step : plan.stages[stage].steps) progress.push_back({piece_name(plan, stage, step)});
      continue;
    }
    for (const auto& [step, form] : plan.stages[stage].axes[part.axis].forms)
      progress.push_back({piece_name(plan, stage, step), form, next_value(part, cut[number]), part.downwards});
  }
  std::ranges::sort(progress);
  return progress;
}

std::optional<Cut> cut_with(const Cuts& cuts, const Progress& progress) {
  const Parts& parts = cuts.parts();
  Cut cut = parts.start();
  for (int number = 0; number < parts.size(); ++number) {
    const Part& part = parts[number];
    const std::string step = piece_name(parts.problem().plan, part.stages[0], parts.first_stage(number).steps[0]);
    const auto found = std::ranges::find(progress, step, &StepProgress::step);
    if (found == progress.end()) continue;
    const Index rounds = part.downwards ? part.values.hi - found->next : found->next - part.values.lo;
    cut[number] = found->axis.empty() ? part.length() : std::clamp<Index>(rounds, 0, part.length());
  }
  return progress_at(parts, cut) == progress && cuts.keeps_sums(cut) ? std::optional(cut) : std::nullopt;
}

std::string next_round_text(const Cuts& cuts, const Cut& cut) {
  const int leader = cuts.leader(cut);
  const Part& part = cuts.parts()[leader];
  const StagePlan& stage = cuts.parts().first_stage(leader);
  if (part.axis < 0) return fmt::format("({})", stage.steps[0]);
  const std::string& axis = stage.axes[part.axis].name;
  const Index value = next_value(part, cut[leader]);
  const bool is_negated = axis.starts_with('-') && axis.find(' ') == std::string::npos;
  return fmt::format("{} = {}", axis.substr(is_negated ? 1 : 0), is_negated ? -value : value);
}

}  // namespace cnc
