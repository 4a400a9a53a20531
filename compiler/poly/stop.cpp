#include "poly/stop.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/expressions.hpp"
#include "poly/export.hpp"
#include "poly/steadiness.hpp"

namespace cncc::poly {
namespace {

void prove_settled_parts(const Steadiness& steadiness, const ir::Graph& graph, const ir::Stop& stop,
                         Diagnostics& diagnostics) {
  const std::string& size = graph.sizes[stop.size].name;
  const auto refuse = [&](SourceRange range, const std::string& what) {
    diagnostics.report({Code::bad_stop,
                        range,
                        fmt::format("{} depends on {}, which is not known before the run", what, size),
                        {},
                        {{graph.steps[stop.step].range, "this chooses it"}}});
  };
  for (const ir::Array& input : graph.inputs) {
    const auto moves = [&](const ir::Key& key) {
      return steadiness.mentions_size(key.first) || steadiness.mentions_size(key.last.value_or(key.first));
    };
    if (std::ranges::any_of(input.reference.keys, moves))
      refuse(input.reference.range, fmt::format("the input '{}'", input.name));
  }
  for (const ir::Derivation& derivation : graph.derivations) {
    if (steadiness.mentions_size(derivation.code, derivation.scope) || steadiness.mentions_size(derivation.guard))
      refuse(derivation.range, derivation.kind == ir::Derivation::Kind::check ? "this 'require'" : "this 'let'");
  }
}

std::optional<Unsteadiness> fault_for_test(const Steadiness& steadiness, const ir::Graph& graph, int step) {
  const std::optional<Unsteadiness> before = steadiness.fault_before_writes(step);
  for (int write = 0; write < std::ssize(graph.steps[step].writes); ++write) {
    if (!steadiness.feeds_test(step, write)) continue;
    std::optional<Unsteadiness> fault = before ? before : steadiness.fault_of_write(step, write);
    if (fault && !steadiness.makes_new_items_each_time(step, write)) return fault;
  }
  return std::nullopt;
}

bool lasts_by_itself(const Steadiness& steadiness, const ir::Graph& graph, int step) {
  for (int write = 0; write < std::ssize(graph.steps[step].writes); ++write) {
    if (steadiness.fault_of_write(step, write)) return false;
  }
  return !steadiness.fault_before_writes(step) && steadiness.passing_instances(step).is_empty();
}

// Leaves in the step what lasts, and returns steps for the rest. Nothing changes if all of it lasts, or none.
std::vector<ir::Step> take_endings(const Model& model, const Steadiness& steadiness, int number, ir::Step& step) {
  std::vector<bool> varies(step.writes.size());
  for (int write = 0; write < std::ssize(varies); ++write)
    varies[write] = steadiness.fault_of_write(number, write).has_value();
  const isl::set passing = steadiness.passing_instances(number);
  if (std::ranges::count(varies, false) == 0 || model.step(number).domain.is_subset(passing) ||
      steadiness.fault_before_writes(number))
    return {};

  std::vector<ir::Step> endings;
  if (!passing.is_empty()) {
    const ir::Expr passes = to_expr(passing.gist(model.step(number).domain));
    endings.emplace_back(step).domain = ir::all({step.domain, passes});
    step.domain = ir::all({step.domain, ir::negation(passes)});
  }
  if (std::ranges::count(varies, true) == 0) return endings;
  ir::Step& again = endings.emplace_back(step);
  std::vector<ir::Expr> conditions;
  for (std::size_t write = 0; write < varies.size(); ++write) {
    if (varies[write]) conditions.push_back(step.writes[write].condition);
    (varies[write] ? step : again).writes[write].condition = ir::any({});
  }
  again.domain = ir::all({again.domain, ir::any(conditions)});
  again.is_port = true;  // Its instances have been counted.
  return endings;
}

// A total that lasts must not hold what a step adds anew for each test.
bool shares_total_with_test(const ir::Graph& graph, const std::vector<Role>& roles, int step) {
  for (std::size_t other = 0; other < roles.size(); ++other) {
    if (roles[other] != Role::test) continue;
    for (const ir::Write& write : graph.steps[other].writes) {
      const int item = write.reference.item;
      const auto is_same = [&](const ir::Write& own) { return own.reference.item == item; };
      if (graph.items[item].reduction != ir::Reduction::none && std::ranges::any_of(graph.steps[step].writes, is_same))
        return true;
    }
  }
  return false;
}

}  // namespace

void prove_stop(const Model& model, Diagnostics& diagnostics) {
  const ir::Graph& graph = model.graph();
  const ir::Stop& stop = graph.stop.value();
  const Steadiness steadiness(model);
  prove_settled_parts(steadiness, graph, stop, diagnostics);

  const std::string& size = graph.sizes[stop.size].name;
  const ir::Step& test = graph.steps[stop.step];
  const std::string headline = fmt::format("what this test reads depends on {}, which it is to choose", size);
  for (const int step : steadiness.needed()) {
    const auto fault = steadiness.about(step, [&] { return fault_for_test(steadiness, graph, step); });
    if (!fault) continue;
    std::string path = size;
    for (int link = step; link != stop.step; link = steadiness.towards_test(link))
      path += fmt::format(" -> ({})", graph.steps[link].name);
    diagnostics.report({Code::bad_stop,
                        test.range,
                        headline,
                        fmt::format("it gets there by {} -> stop", path),
                        {{fault->range, fault->reason}}});
    return;
  }
  for (const Dependence& dependence : model.dependences()) {
    if (dependence.consumer != stop.step ||
        !steadiness.about(stop.step, [&] { return steadiness.writers_vary(dependence); }))
      continue;
    const ir::Step& writer = graph.steps[dependence.producer];
    const ir::Reference& written = writer.writes[dependence.write].reference;
    const std::string& item = graph.items[written.item].name;
    diagnostics.report(
        {Code::bad_stop,
         test.range,
         headline,
         fmt::format("give [{0}] an index for the round, and read [{0} : {1}]", item, size),
         {{written.range, fmt::format("{} decides which instances of ({}) write [{}]", size, writer.name, item)}}});
    return;
  }
}

std::optional<ir::Graph> with_endings_apart(const Model& model) {
  ir::Graph graph = model.graph();
  const Steadiness steadiness(model);
  for (int number = 0; number < std::ssize(model.graph().steps); ++number) {
    if (number == graph.stop.value().step || std::ranges::count(graph.coarse_steps, number, &ir::CoarseStep::step) > 0)
      continue;
    ir::Step step = graph.steps[number];
    std::vector<ir::Step> endings =
        steadiness.about(number, [&] { return take_endings(model, steadiness, number, step); });
    graph.steps[number] = std::move(step);
    std::ranges::move(endings, std::back_inserter(graph.steps));
  }
  return graph.steps.size() > model.graph().steps.size() ? std::optional(std::move(graph)) : std::nullopt;
}

StopRoles stop_roles(const Model& model) {
  const ir::Graph& graph = model.graph();
  const ir::Stop& stop = graph.stop.value();
  const Steadiness steadiness(model);
  std::vector<Role> roles(graph.steps.size(), Role::lasting);
  const auto demote = [&](int step) { roles[step] = steadiness.towards_test(step) >= 0 ? Role::test : Role::ending; };
  for (int step = 0; step < std::ssize(roles); ++step) {
    if (step == stop.step || !steadiness.about(step, [&] { return lasts_by_itself(steadiness, graph, step); }))
      demote(step);
  }
  for (std::vector<Role> before; before != roles;) {
    before = roles;
    for (const Dependence& dependence : model.dependences()) {
      if (roles[dependence.producer] != Role::lasting) demote(dependence.consumer);
    }
    for (int step = 0; step < std::ssize(roles); ++step) {
      if (shares_total_with_test(graph, roles, step)) demote(step);
    }
  }
  const bool runs_ahead = std::ranges::count(roles, Role::test) == 0 &&
                          !steadiness.about(stop.step, [&] { return steadiness.test_looks_ahead(); });
  return {roles, runs_ahead};
}

}  // namespace cncc::poly
