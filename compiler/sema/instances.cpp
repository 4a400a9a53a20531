#include "sema/instances.hpp"

#include <fmt/core.h>

#include "ir/expressions.hpp"
#include "sema/body_names.hpp"

namespace cncc::sema {

std::optional<Instances> instances_of(Unit& unit, const syntax::Use& use) {
  const int earlier_errors = unit.diagnostics.error_count();
  Instances instances{BodyNames(unit).add_variables(use.variables)};
  for (const syntax::Text& variable : use.variables) check_cpp_name(variable, unit.diagnostics);
  if (!use.variables.empty() && use.conditions.empty()) {
    unit.diagnostics.report(Code::unprescribed_step, use.name.range,
                            fmt::format("nothing says which instances of ({}) exist", use.name.text),
                            fmt::format("add 'where 0 <= {} < N' or the like after the ports", use.variables[0].text));
  }

  std::vector<ir::Expr> open;
  std::vector<ir::Expr> about_sizes;
  bool is_dropped = false;
  for (const syntax::Expression& source : use.conditions) {
    const std::optional<ir::Expr> condition = unit.values.condition(source, instances.variables);
    if (!condition) return std::nullopt;
    const std::optional<bool> truth = ir::plain_truth(*condition);
    is_dropped = is_dropped || truth == false;
    if (truth) continue;
    open.push_back(*condition);
    if (!ir::mentions_variables(*condition)) about_sizes.push_back(*condition);
  }
  for (const syntax::Use::Port& port : use.ports) {
    if (is_dropped && port.reference) unit.idle_items.insert(port.reference->item.text);
  }
  if (is_dropped || unit.diagnostics.error_count() > earlier_errors) return std::nullopt;
  instances.domain = ir::all(open);
  instances.guard = ir::all(about_sizes);
  return instances;
}

}  // namespace cncc::sema
