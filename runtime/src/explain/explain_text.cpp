#include <fmt/format.h>

#include <cmath>

#include "cost/parallelism.hpp"
#include "explain/explain.hpp"
#include "model/quantities.hpp"
#include "placement/prediction.hpp"

namespace cnc {
namespace {

using Phrases = std::vector<std::string>;

std::string listed(const Phrases& phrases, std::string_view separator = ", ") {
  std::string text;
  for (const std::string& phrase : phrases) text += (text.empty() ? "" : std::string(separator)) + phrase;
  return text;
}

std::string count_of(double count, std::string_view noun) {
  if (count < 1.5) return fmt::format("1 {}", noun);
  for (const auto& [unit, word] : {std::pair{1e12, "trillion"}, {1e9, "billion"}, {1e6, "million"}}) {
    if (count >= 0.995 * unit) return fmt::format("{} {} {}s", rounded(count / unit), word, noun);
  }
  return fmt::format("{} {}s", rounded(std::round(count)), noun);
}

std::string duration_text(double seconds) {
  return seconds < 0.1 ? rounded(1e3 * seconds) + " ms" : rounded(seconds) + " s";
}

class StageText {
 public:
  StageText(const Layout& layout, const Prediction& prediction, int stage, bool in_phases)
      : layout_(layout),
        in_phases_(in_phases),
        prediction_(prediction),
        problem_(layout.graph().problem()),
        stage_(stage),
        space_(problem_.stages[stage]),
        plan_(*space_.plan) {}

  std::string write() {
    Phrases steps;
    for (const std::string& step : plan_.steps)
      steps.push_back(step.starts_with('[') ? "the partial results of " + step + " combined" : "(" + step + ")");
    text_ = fmt::format("Stage {}: {}{}\n", stage_ + 1, listed(steps),
                        plan_.coarse.steps.empty() ? "" : ", with coarse steps");
    if (space_.pieces.empty()) return text_ + "  no step runs at these sizes\n";
    describe_axes();
    describe_loops();
    if (!in_phases_) describe_memory();
    if (layout_.machine().ranks > 1) describe_placement();
    describe_exchanges();
    describe_work();
    for (const std::string& note : plan_.notes) {
      if (plan_.axes.size() > 1 || note.starts_with("device: ")) add("note", note);
    }
    return std::move(text_);
  }

 private:
  void add(std::string_view label, const std::string& content) {
    if (!content.empty()) text_ += fmt::format("  {:<12}{}\n", label, content);
  }

  [[nodiscard]] std::string item_of(int buffer) const {
    return "[" + problem_.plan.items[plan_.buffers[buffer].item].name + "]";
  }

  void describe_axes() {
    add("in sequence", listed(axis_names(plan_, AxisPlan::Kind::sequential)));
    const Phrases tiled = axis_names(plan_, AxisPlan::Kind::tiled);
    add("tiled along", listed(tiled));
    Phrases slanted;
    for (const std::string& name : plan_.directed ? Phrases{} : tiled) {
      if (name.find_first_of("+-", 1) != std::string::npos) {
        slanted.push_back(name);
      } else if (name.starts_with('-')) {
        add("", fmt::format("{}: values flow from large {} to small", name, name.substr(1)));
      }
    }
    if (!slanted.empty()) add("", listed(slanted) + ": slanted, so that no two tiles wait for each other");
    Phrases sizes;
    for (const Index size : layout_.sizes(stage_).sizes) sizes.push_back(std::to_string(size));
    if (!sizes.empty()) add("tile", listed(sizes, " x ") + ": " + layout_.sizes(stage_).reason);
    if (const Phrases whole = axis_names(plan_, AxisPlan::Kind::whole); !whole.empty())
      add("not cut", listed(whole) + ": whole, inside each tile");
  }

  void describe_loops() {
    if (plan_.loops.empty()) return;
    Phrases loops = loop_names(plan_);
    if (runs_by_diagonals(plan_)) loops[0] = "the diagonals " + loops[0] + ", whose steps do not wait for each other";
    add("loops", listed(loops, "; then "));
    const std::string& inner = plan_.axes[plan_.loops.back()].name;
    const bool scatters = std::ranges::any_of(plan_.buffers, &BufferPlan::scatters);
    add("vector loop", scatters                 ? "none: its steps may scatter into the same cells"
                       : !plan_.vectorised      ? "none: each step along " + inner + " needs an earlier one"
                       : plan_.register_blocked ? "along " + inner + ", with a block of values kept in registers"
                       : plan_.grouped          ? "along " + inner + ", in several rows side by side"
                                                : "along " + inner);
  }

  void describe_memory() {
    const TileCost cost(space_, layout_.machine());
    const Box tile = cost.estimate(layout_.sizes(stage_).sizes).tile;
    Phrases reads;
    Phrases writes;
    for (int index = 0; index < std::ssize(space_.buffers); ++index) {
      const BufferPlan& buffer = plan_.buffers[index];
      const auto [kept, unfolded] = cost.bytes(space_.buffers[index], tile);
      if (unfolded == 0) continue;
      if (buffer.planes == 0) {
        (buffer.writes.empty() ? reads : writes)
            .push_back(item_of(index) + " " + byte_count(unfolded) + (buffer.overwrites >= 0 ? " in place" : ""));
        continue;
      }
      const std::string window = runs_by_diagonals(plan_)
                                     ? exactly(buffer.planes, "diagonal")
                                     : exactly(buffer.planes, "value") + " of " + plan_.axes[plan_.loops.front()].name;
      add("folded", fmt::format("{} takes {} in a tile, not {}: it is kept for {}{}", item_of(index), byte_count(kept),
                                byte_count(unfolded), window, buffer.turns() ? ", in a ring of rows" : ""));
    }
    add("tile reads", listed(reads));
    add("tile writes", listed(writes));
  }

  void describe_placement() {
    const Placement& placement = layout_.placement(stage_);
    Phrases cuts;
    Phrases entries;
    Phrases grid;
    for (std::size_t axis = 0; axis < placement.shares.size(); ++axis) {
      const Share& share = placement.shares[axis];
      entries.push_back(distribution_name(share.distribution));
      if (share.distribution.kind != Distribution::Kind::none) grid.push_back(std::to_string(share.parts));
      if (share.parts == 1) continue;
      const std::string& name = plan_.axes[axis].name;
      cuts.push_back(share.distribution.kind == Distribution::Kind::block
                         ? fmt::format("along {}, {} ranks take one run of tiles each", name, share.parts)
                         : fmt::format("along {}, {} ranks take {} in turn", name, share.parts,
                                       share.distribution.run == 1
                                           ? "tiles"
                                           : fmt::format("runs of {} tiles", share.distribution.run)));
    }
    if (cuts.empty()) {
      add("placement", fmt::format("all on rank 0: {}", reason_text(placement.reason)));
      return;
    }
    add("placement", listed(cuts, "; "));
    const std::string option = fmt::format("--place '{}={}'", plan_.steps.front(), listed(entries, ","));
    add("", fmt::format("{} ({}{})", reason_text(placement.reason), option,
                        grid.size() > 1 ? " --grid " + listed(grid, "x") : ""));
  }

  void describe_exchanges() {
    constexpr std::array ways{"", "each sent as soon as it is made", "batched for each rank", "passed along a tree",
                              "each sent as soon as it is made"};
    for (const std::size_t index : prediction_.exchanges_from(stage_)) {
      const Route& route = prediction_.survey.routes[index];
      const ExchangeForecast& exchange = prediction_.run.exchanges[index];
      if (problem_.channels[route.channels.front()].on_demand) {
        add("exchange",
            fmt::format("gather of {} by stage {}: only the cells that its steps read, which are recorded as they run",
                        item_of(route.buffer), route.to_stage + 1));
        add("", fmt::format("if those are too many or too far apart, the whole range: about {}",
                            byte_count(exchange.bytes)));
        continue;
      }
      const bool relayed =
          is_relayed(layout_.graph(), problem_.channels[route.channels.front()], layout_.placement(stage_).shares);
      add("exchange", fmt::format("{} of {}{}: about {} in {}, {}", exchange_name(exchange.kind), item_of(route.buffer),
                                  route.to_stage == stage_ ? "" : fmt::format(" to stage {}", route.to_stage + 1),
                                  byte_count(exchange.bytes), count_of(exchange.messages, "message"),
                                  relayed ? "added up along a tree of ranks" : ways[static_cast<int>(exchange.kind)]));
    }
  }

  void describe_work() {
    const StageSurvey& survey = prediction_.survey.stages[stage_];
    std::string work = fmt::format("about {} in {}", count_of(survey.points, "step"), count_of(survey.tiles, "tile"));
    if (problem_.stages.size() > 1 && prediction_.run.seconds > 0)
      work += fmt::format(", {:.0f}% of the time", 100 * prediction_.seconds_of(stage_) / prediction_.run.seconds);
    add("work", work);
  }

  const Layout& layout_;
  bool in_phases_;
  const Prediction& prediction_;
  const Problem& problem_;
  int stage_;
  const StageSpace& space_;
  const StagePlan& plan_;
  std::string text_;
};

std::string arrays_text(const Plan& plan, const ArrayShapes& shapes) {
  std::string text = "Arrays, in which the steps work in place:\n";
  for (const ArrayShape& array : shapes.all()) {
    if (array.slots == 0) continue;
    Phrases items;
    for (const int item : array.items) items.push_back("[" + plan.items[item].name + "]");
    Phrases facts;
    if (array.allocated_bytes() > 0) facts.push_back(byte_count(array.allocated_bytes()));
    if (shapes.is_folded(array)) facts.push_back("folded to " + exactly(array.slots, "slice"));
    if (array.input >= 0) facts.emplace_back("read where the input lies");
    if (std::ranges::count(array.outputs, -1) < array.slots) facts.emplace_back("using the memory of an output");
    text += fmt::format("  {}: {}\n", listed(items, " then "), listed(facts));
  }
  return text + "\n";
}

std::string forecast_text(const Prediction& prediction, const Machine& machine, std::optional<double> in_phases) {
  const RunForecast& run = prediction.run;
  std::string text = fmt::format(
      "Predicted for {} of {}, from {}:\n", exactly(machine.ranks, "rank"), exactly(machine.threads, "thread"),
      machine.costs.calibrated ? "this machine's calibration" : "default costs (see cncc calibrate)");
  const auto add = [&](std::string_view label, const std::string& content) {
    text += fmt::format("  {:<12}{}\n", label, content);
  };
  add("time", duration_text(run.seconds) + ", if each body is a few arithmetic operations");
  if (machine.ranks > 1) {
    add("traffic", prediction.messages == 0
                       ? "none"
                       : byte_count(prediction.bytes_sent) + " in " + count_of(prediction.messages, "message"));
    add("balance", fmt::format("the mean rank has {:.0f}% of the busiest one's work; {} tiles", 100 * run.balance,
                               prediction.ranks_used == 1 ? "1 rank has"
                                                          : fmt::format("{:.0f} ranks have", prediction.ranks_used)));
  }
  if (in_phases) {
    add("memory",
        fmt::format("{} of inputs and outputs, and {} of arrays", byte_count(run.array_bytes), byte_count(*in_phases)));
    return text;
  }
  add("memory", fmt::format("{} of inputs and outputs, and up to {} between tiles{}", byte_count(run.array_bytes),
                            byte_count(run.live_bytes), machine.ranks > 1 ? ", on the busiest rank" : ""));
  return text;
}

}  // namespace

std::string explain_text(const Explained& run) {
  const Layout& layout = run.layout;
  const Signature& signature = run.signature;
  const Plan& plan = layout.graph().problem().plan;
  Phrases sizes;
  for (std::size_t size = 0; size < signature.sizes.size(); ++size)
    sizes.push_back(fmt::format("{} = {}", signature.sizes[size].name, layout.graph().problem().sizes[size]));
  std::string text = fmt::format(
      "{}{}{}\nA stage is a group of steps that run together. A tile is a block of them that runs as one task.\n",
      signature.name, sizes.empty() ? "" : " with ", listed(sizes));
  text += fmt::format("The {} plan runs: {}.\n\n", plan.plain ? "plain" : "tiled", run.plan_reason);
  const Prediction prediction(layout);
  const Parallelism parallelism(layout.graph(), prediction.survey, run.arrays != nullptr);
  const double threads = all_threads(layout.machine());
  for (int stage = 0; stage < layout.graph().stages(); ++stage) {
    text += StageText(layout, prediction, stage, run.arrays != nullptr).write();
    if (parallelism.holds_up(stage, threads)) {
      text += fmt::format("  {:<12}its tiles can keep only about {} of the {} threads busy\n", "warning",
                          rounded(parallelism.stages[stage].ratio()), threads);
    }
    text += "\n";
  }
  if (std::ranges::any_of(plan.stages, &StagePlan::vectorised))
    text +=
        "A vector loop has independent steps. The C++ compiler has not been asked whether it could vectorise them.\n\n";
  if (run.arrays != nullptr) text += arrays_text(plan, *run.arrays);
  return text + forecast_text(prediction, layout.machine(), bytes_in_phases(run));
}

}  // namespace cnc
