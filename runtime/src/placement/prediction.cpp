#include "placement/prediction.hpp"

namespace cnc {

constexpr int tiles_explained = 1024;

Prediction::Prediction(const Layout& layout)
    : survey(layout.graph(), layout.machine(), tiles_explained),
      run(CostModel(layout.graph(), survey, layout.machine()).run(layout.machine().ranks)) {
  for (std::size_t route = 0; route < survey.routes.size(); ++route) {
    ExchangeForecast& exchange = run.exchanges[route];
    // The run batches what the layout calls a reorganisation, and nothing else.
    const ExchangeKind chosen = layout.kind(survey.routes[route].channels.front());
    if (exchange.kind != ExchangeKind::none &&
        (chosen == ExchangeKind::reorganisation) != (exchange.kind == ExchangeKind::reorganisation))
      exchange.kind = chosen == ExchangeKind::none ? ExchangeKind::neighbour : chosen;
    bytes_sent += exchange.bytes;
    messages += exchange.messages;
  }
  for (const StageForecast& stage : run.stages) ranks_used = std::max(ranks_used, stage.ranks);
}

std::vector<std::size_t> Prediction::exchanges_from(int stage) const {
  std::vector<std::size_t> routes;
  for (std::size_t route = 0; route < survey.routes.size(); ++route) {
    if (survey.routes[route].from_stage == stage && run.exchanges[route].kind != ExchangeKind::none)
      routes.push_back(route);
  }
  return routes;
}

double Prediction::seconds_of(int stage) const {
  double seconds = run.stages[stage].seconds;
  for (const std::size_t route : exchanges_from(stage)) {
    if (survey.routes[route].to_stage != stage) seconds += run.exchanges[route].seconds;
  }
  return seconds;
}

std::string distribution_name(const Distribution& distribution) {
  if (distribution.kind == Distribution::Kind::none) return "*";
  if (distribution.kind == Distribution::Kind::block) return "block";
  return distribution.run == 1 ? "cyclic" : "cyclic(" + std::to_string(distribution.run) + ")";
}

std::string_view exchange_name(ExchangeKind kind) {
  constexpr std::array names{"none", "neighbour", "reorganisation", "broadcast", "reduction"};
  return names[static_cast<int>(kind)];
}

std::string_view reason_text(Placement::Reason reason) {
  constexpr std::array texts{"the fastest by the cost model", "more ranks would be slower, or have no tiles",
                             "slower for this stage alone, but it moves fewer values between stages",
                             "given by --place", "given by the `place` line"};
  return texts[static_cast<int>(reason)];
}

std::vector<std::string> axis_names(const StagePlan& stage, AxisPlan::Kind kind) {
  std::vector<std::string> names;
  for (const AxisPlan& axis : stage.axes) {
    if (axis.kind == kind) names.push_back(axis.name);
  }
  return names;
}

std::vector<std::string> loop_names(const StagePlan& stage) {
  std::vector<std::string> loops;
  for (const int axis : stage.loops) loops.push_back(stage.axes[axis].name);
  std::string wave;
  for (std::size_t axis = 0; axis < stage.wave.size(); ++axis) {
    const std::string& name = stage.axes[axis].name;
    if (stage.wave[axis] == 0) continue;
    wave += (wave.empty() ? "" : " + ") + (name.find_first_of("+-") == std::string::npos ? name : "(" + name + ")");
  }
  if (runs_by_diagonals(stage)) loops[0] = wave;
  return loops;
}

}  // namespace cnc
