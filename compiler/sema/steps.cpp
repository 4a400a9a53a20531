// Lowers tag collections and steps.
#include <fmt/format.h>

#include <algorithm>

#include "ir/expressions.hpp"
#include "sema/body_names.hpp"
#include "support/limits.hpp"

namespace cncc::sema {
namespace {

ir::Choice lower_guarded(Unit& unit, const syntax::Guarded& guarded, Variables variables) {
  return {lower_reference(unit, guarded.reference, variables).value_or(ir::Reference{}),
          guarded.condition ? unit.values.condition(*guarded.condition, variables) : std::nullopt};
}

class StepLowering {
 public:
  explicit StepLowering(Unit& unit) : unit_(unit), tags_("tag collection", unit.file.lost_names, unit.diagnostics) {}

  void run() {
    for (const syntax::Tags& tags : unit_.file.tags) {
      tags_.declare(tags.name, static_cast<int>(tag_conditions_.size()));
      const std::vector<std::string> variables = BodyNames(unit_).add_variables(tags.variables);
      tag_conditions_.push_back(unit_.values.conditions(tags.conditions, variables));
    }
    const std::vector<syntax::Step>& steps = unit_.file.steps;
    if (steps.size() > limits::steps) {
      unit_.diagnostics.report(Code::limit, steps[limits::steps].head,
                               fmt::format("a graph has at most {} steps", limits::steps));
    }
    for (const syntax::Step& step : steps) {
      unit_.steps.declare(step.name, static_cast<int>(unit_.graph.steps.size()));
      unit_.graph.steps.push_back(lower_step(step));
    }
    for (const syntax::Prescription& prescription : unit_.file.prescriptions) prescribe(prescription);
    for (const syntax::Step& step : steps) check_prescribed(step);
  }

 private:
  ir::Step lower_step(const syntax::Step& step) {
    BodyNames names(unit_);
    ir::Step result{.name = step.name.text,
                    .variables = names.add_variables(step.variables),
                    .body = unit_.values.code(step.body),
                    .range = step.head};
    for (const syntax::Text& variable : step.variables) check_cpp_name(variable, unit_.diagnostics);
    std::set<std::string> bindings;
    for (const syntax::Read& read : step.reads) bindings.insert(read.choices[0].reference.name.text);
    for (const syntax::Guarded& write : step.writes) bindings.insert(write.reference.name.text);
    unit_.values.data().set_bindings(std::move(bindings));
    result.domain = unit_.values.conditions(step.conditions, result.variables);

    for (const syntax::Read& read : step.reads) {
      names.add_binding(read.choices[0].reference);
      result.reads.push_back(lower_read(unit_, read, result.variables));
    }
    for (const syntax::Guarded& write : step.writes) {
      names.add_binding(write.reference);
      const ir::Choice lowered = lower_guarded(unit_, write, result.variables);
      result.writes.push_back(
          {write.reference.name.text, lowered.reference, lowered.condition.value_or(ir::Expr::always())});
    }
    check_accesses(unit_, result.reads, result.writes.size(), step.head);
    unit_.values.data().set_bindings({});
    return result;
  }

  void prescribe(const syntax::Prescription& prescription) {
    const std::optional<int> tags = tags_.find(prescription.tags);
    const std::optional<int> number = unit_.steps.find(prescription.step);
    if (!number) {
      step_was_misnamed_ = true;
      return;
    }
    const auto [earlier, is_first] = prescribed_.emplace(prescription.step.text, prescription.step.range);
    if (!is_first) {
      unit_.diagnostics.report({Code::double_prescription,
                                prescription.step.range,
                                fmt::format("({}) is prescribed twice", prescription.step.text),
                                "a step has one tag collection; join conditions with 'or'",
                                {{earlier->second, "it is first prescribed here"}}});
      return;
    }
    if (!tags) return;

    ir::Step& step = unit_.graph.steps[*number];
    const syntax::Tags& declared = unit_.file.tags[*tags];
    if (declared.variables.size() != step.variables.size()) {
      unit_.diagnostics.report({Code::arity,
                                step.range,
                                fmt::format("({}) has {}, but <{}> has {}", step.name,
                                            count_of(step.variables.size(), "tag variable", "tag variables"),
                                            declared.name.text, declared.variables.size()),
                                {},
                                {{declared.name.range, "it is declared here"}}});
      return;
    }
    step.domain = ir::all({tag_conditions_[*tags], step.domain});
  }

  void check_prescribed(const syntax::Step& step) {
    const std::string& name = step.name.text;
    if (step.variables.empty() || !step.conditions.empty() || prescribed_.contains(name)) return;
    if (step_was_misnamed_ || unit_.file.lost_names.contains(name) || !unit_.steps.find(step.name)) return;
    unit_.diagnostics.report(Code::unprescribed_step, step.head,
                             fmt::format("nothing says which instances of ({}) exist", name),
                             fmt::format("add 'where 0 <= {} < N' or the like, or prescribe it: <tags> :: ({});",
                                         step.variables[0].text, name));
  }

  Unit& unit_;
  NameTable tags_;
  std::vector<ir::Expr> tag_conditions_;
  std::map<std::string, SourceRange> prescribed_;
  bool step_was_misnamed_ = false;
};

}  // namespace

ir::Read lower_read(Unit& unit, const syntax::Read& read, Variables variables) {
  ir::Read result{read.choices[0].reference.name.text, {}, lower_fallback(unit, read.fallback, variables)};
  for (const syntax::Guarded& choice : read.choices) {
    ir::Choice& lowered = result.choices.emplace_back(lower_guarded(unit, choice, variables));
    lowered.reference = with_borders(unit.graph, lowered.reference);
  }

  const auto ranged = std::ranges::find_if(result.choices, ir::is_ranged, &ir::Choice::reference);
  if (ranged != result.choices.end() && (read.choices.size() > 1 || read.choices[0].condition)) {
    unit.diagnostics.report(
        Code::bad_access, ranged->reference.range,
        fmt::format("a range does not combine with {}", read.choices.size() > 1 ? "an item fallback" : "'if'"),
        "narrow the range with min and max, or give it a value fallback");
  }
  return result;
}

void check_accesses(Unit& unit, const std::vector<ir::Read>& reads, std::size_t writes, SourceRange head) {
  std::size_t accesses = writes;
  for (const ir::Read& read : reads) accesses += read.choices.size();
  if (accesses <= limits::step_accesses) return;
  unit.diagnostics.report(Code::limit, head,
                          fmt::format("a step has at most {} reads and writes", limits::step_accesses),
                          "read neighbours as one range: [w @ u : i-2..i+2]");
}

void lower_steps(Unit& unit) { StepLowering(unit).run(); }

}  // namespace cncc::sema
