#include "geometry/explain.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace cnc {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> axis_names(const StagePlan& stage, AxisPlan::Kind kind) {
  std::vector<std::string> names;
  for (const AxisPlan& axis : stage.axes) {
    if (axis.kind == kind) names.push_back(axis.name);
  }
  return names;
}

std::string distribution_name(const Distribution& distribution) {
  if (distribution.kind == Distribution::Kind::none) return "*";
  if (distribution.kind == Distribution::Kind::block) return "block";
  return distribution.run == 1 ? "cyclic" : fmt::format("cyclic({})", distribution.run);
}

Json describe_loops(const StagePlan& stage) {
  Json loops = Json::array();
  for (const int axis : stage.loops) loops.push_back(stage.axes[axis].name);
  std::vector<std::string> terms;
  for (std::size_t axis = 0; axis < stage.wave.size(); ++axis) {
    if (stage.wave[axis] != 0) terms.push_back(stage.axes[axis].name);
  }
  if (terms.size() > 1) loops[0] = fmt::format("({})", fmt::join(terms, ") + ("));
  return loops;
}

Json describe_buffers(const Problem& problem, const StageSpace& stage, const TileCost& cost, const Box& tile) {
  Json buffers = Json::array();
  for (const BufferSpace& buffer : stage.buffers) {
    const TileCost::BufferBytes bytes = cost.bytes(buffer, tile);
    const BufferPlan& plan = *buffer.plan;
    const std::string use = plan.planes > 0
                                ? fmt::format("folded to {} plane{}", plan.planes, plan.planes > 1 ? "s" : "")
                            : plan.overwrites >= 0 ? "written over the old values, where no other tile needs them"
                            : plan.writes.empty()  ? "read where it lies, or gathered if it has several sources"
                                                   : "written straight into the block that leaves the tile";
    if (bytes.unfolded == 0) continue;
    buffers.push_back({{"item", problem.plan.items[plan.item].name},
                       {"use", use},
                       {"planes", plan.planes},
                       {"bytes_unfolded", bytes.unfolded},
                       {"bytes", bytes.kept}});
  }
  return buffers;
}

Json describe_stage(const Layout& layout, int index) {
  const Problem& problem = layout.graph().problem();
  const StageSpace& space = problem.stages[index];
  const StagePlan& plan = *space.plan;
  Json stage{{"steps", plan.steps},
             {"sequential_axes", axis_names(plan, AxisPlan::Kind::sequential)},
             {"axes", axis_names(plan, AxisPlan::Kind::tiled)},
             {"inner_axes", axis_names(plan, AxisPlan::Kind::whole)},
             {"tile", layout.sizes(index).sizes},
             {"tile_reason", layout.sizes(index).reason},
             {"loops", describe_loops(plan)},
             {"vector_loop", plan.vectorised ? Json(plan.axes[plan.loops.back()].name) : Json()},
             {"register_blocked", plan.register_blocked},
             {"notes", plan.notes},
             {"placement", Json::array()},
             {"grid", Json::array()},
             {"placement_reason", layout.placement(index).reason}};
  for (const Share& share : layout.placement(index).shares) {
    stage["placement"].push_back(distribution_name(share.distribution));
    if (share.distribution.kind != Distribution::Kind::none) stage["grid"].push_back(share.parts);
  }
  if (space.pieces.empty()) return stage;

  const TileCost cost(space, layout.machine());
  const TileEstimate estimate = cost.estimate(layout.sizes(index).sizes);
  stage["buffers"] = describe_buffers(problem, space, cost, estimate.tile);
  stage["estimated_steps"] = estimate.steps;
  stage["estimated_tiles"] = estimate.tiles;
  stage["predicted_seconds"] = estimate.seconds;
  return stage;
}

Json describe(const Layout& layout) {
  Json all{{"threads", layout.machine().threads}, {"ranks", layout.machine().ranks}, {"stages", Json::array()}};
  double seconds = 0;
  for (int stage = 0; stage < layout.graph().stages(); ++stage) {
    all["stages"].push_back(describe_stage(layout, stage));
    seconds += all["stages"].back().value("predicted_seconds", 0.0);
  }
  all["predicted_seconds"] = seconds;
  return all;
}

std::string byte_count(double bytes) {
  for (const char* unit : {"bytes", "KiB", "MiB"}) {
    if (bytes < 1000) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1024;
  }
  return fmt::format("{:.3g} GiB", bytes);
}

std::string listed(const Json& entries, std::string_view separator = ", ") {
  std::vector<std::string> words;
  for (const Json& entry : entries) words.push_back(entry.is_string() ? entry.get<std::string>() : entry.dump());
  return fmt::format("{}", fmt::join(words, separator));
}

std::string stage_text(const Json& stage, int number, int ranks) {
  std::string text = fmt::format("Stage {}: {}\n", number, listed(stage["steps"]));
  const auto add = [&](std::string_view label, const std::string& content) {
    if (!content.empty()) text += fmt::format("  {:<12}{}\n", label, content);
  };
  add("for each", listed(stage["sequential_axes"]));
  add("tiled along", listed(stage["axes"]));
  if (!stage["tile"].empty()) {
    add("tile", fmt::format("{}: {}", listed(stage["tile"], " x "), stage["tile_reason"].get<std::string>()));
  }
  add("not cut", listed(stage["inner_axes"]));
  add("loops", listed(stage["loops"], ", then "));
  if (!stage["vector_loop"].is_null()) {
    add("vector loop", fmt::format("along {}{}", stage["vector_loop"].get<std::string>(),
                                   stage["register_blocked"] ? ", with a block of values kept in registers" : ""));
  } else if (!stage["loops"].empty()) {
    add("vector loop", "none: each step of the innermost loop needs an earlier one, and no other order is cheaper");
  }
  for (const Json& buffer : stage.value("buffers", Json::array())) {
    const std::string before =
        buffer["planes"] > 0 ? fmt::format(" instead of {}", byte_count(buffer["bytes_unfolded"])) : "";
    add("buffer", fmt::format("[{}] {}{}, {}", buffer["item"].get<std::string>(),
                              byte_count(buffer[buffer["planes"] > 0 ? "bytes" : "bytes_unfolded"]), before,
                              buffer["use"].get<std::string>()));
  }
  if (ranks > 1) {
    add("placement", stage["grid"].empty()
                         ? "all on rank 0"
                         : fmt::format("{} on {} ranks: {}", listed(stage["placement"]), listed(stage["grid"], " x "),
                                       stage["placement_reason"].get<std::string>()));
  }
  if (stage.contains("estimated_steps")) {
    add("work", fmt::format("about {:.2g} steps in {:.2g} tiles", stage["estimated_steps"].get<double>(),
                            stage["estimated_tiles"].get<double>()));
  }
  for (const Json& note : stage["notes"]) add("note", note);
  return text;
}

}  // namespace

std::string explain_json(const Layout& layout) { return describe(layout).dump(2) + "\n"; }

std::string explain_text(const Layout& layout) {
  const Json all = describe(layout);
  std::string text;
  int number = 0;
  for (const Json& stage : all["stages"]) text += stage_text(stage, ++number, all["ranks"]) + "\n";
  return text + fmt::format(
                    "Predicted: {:.2g} s on {} rank(s) of {} thread(s), if each body is a few arithmetic operations.\n",
                    all["predicted_seconds"].get<double>(), layout.machine().ranks, layout.machine().threads);
}

}  // namespace cnc
