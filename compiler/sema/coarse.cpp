// Lowers `coarse` steps.
#include <fmt/format.h>

#include <algorithm>

#include "ir/expressions.hpp"
#include "sema/body_names.hpp"

namespace cncc::sema {
namespace {

std::size_t range_count(const ir::Reference& reference) {
  return std::ranges::count_if(reference.keys, [](const ir::Key& key) { return key.last.has_value(); });
}

ir::CoarseStep::Block lower_source(Unit& unit, const syntax::Block& block, Variables bounds) {
  return {.name = block.reference.name.text,
          .source = lower_reference(unit, block.reference, bounds),
          .fallback = lower_fallback(unit, block.fallback, bounds)};
}

ir::CoarseStep::Block lower_update(Unit& unit, const syntax::Coarse::Update& update, Variables bounds) {
  ir::CoarseStep::Block block = update.from ? lower_source(unit, *update.from, bounds) : ir::CoarseStep::Block{};
  block.name = update.reference.name.text;
  block.target = lower_reference(unit, update.reference, bounds);
  if (block.source && block.target && range_count(*block.source) != range_count(*block.target)) {
    unit.diagnostics.report(
        Code::arity, block.source->range,
        fmt::format("this has {}, but the block that starts from it has {}",
                    count_of(range_count(*block.source), "range", "ranges"), range_count(*block.target)));
  }
  return block;
}

// A coarse step acts as `tile (step) along` the step's own variables.
void fix_axes(Unit& unit, const ir::CoarseStep& coarse) {
  const ir::Step& step = unit.graph.steps[coarse.step];
  std::vector<ir::Expr> axes;
  axes.reserve(step.variables.size());
  for (int variable = 0; variable < std::ssize(step.variables); ++variable) axes.push_back(ir::variable(variable));

  const auto line = std::ranges::find(unit.graph.tiles, coarse.step, &ir::TileDirective::step);
  if (line == unit.graph.tiles.end()) {
    unit.graph.tiles.push_back({coarse.step, axes, {}, coarse.range});
  } else if ((line->axes.empty() || line->axes == axes) && (line->sizes.empty() || line->sizes.size() == axes.size())) {
    line->axes = axes;
  } else {
    unit.diagnostics.report(
        {Code::bad_directive,
         line->range,
         fmt::format("({}) has a coarse step, so its tile axes are {}", step.name, fmt::join(step.variables, ", ")),
         fmt::format("leave out `along`, and give {}", count_of(axes.size(), "size", "sizes")),
         {{coarse.range, "this is the coarse step"}}});
  }
}

void lower_coarse(Unit& unit, const syntax::Coarse& coarse) {
  const std::optional<int> step = unit.steps.find(coarse.step);
  ir::CoarseStep result{
      .step = step.value_or(0), .on_gpu = coarse.on_gpu, .body = unit.values.code(coarse.body), .range = coarse.head};
  BodyNames names(unit);
  for (const syntax::Coarse::Span& span : coarse.spans) {
    for (const syntax::Text& bound : {span.first, span.end}) {
      check_cpp_name(bound, unit.diagnostics);
      names.add(bound);
      result.bounds.push_back(bound.text);
    }
  }
  std::set<std::string> bindings;
  for (const syntax::Block& read : coarse.reads) bindings.insert(read.reference.name.text);
  for (const syntax::Coarse::Update& update : coarse.updates) bindings.insert(update.reference.name.text);
  unit.values.data().set_bindings(std::move(bindings));
  result.condition = unit.values.conditions(coarse.conditions, result.bounds);
  for (const syntax::Block& read : coarse.reads) {
    names.add_binding(read.reference);
    result.blocks.push_back(lower_source(unit, read, result.bounds));
  }
  for (const syntax::Coarse::Update& update : coarse.updates) {
    names.add_binding(update.reference);
    result.blocks.push_back(lower_update(unit, update, result.bounds));
  }
  unit.values.data().set_bindings({});
  if (!step) return;

  const ir::Step& fine = unit.graph.steps[*step];
  if (coarse.spans.size() != fine.variables.size()) {
    unit.diagnostics.report({Code::arity,
                             coarse.head,
                             fmt::format("this has {}, but ({}) has {}", count_of(coarse.spans.size(), "span", "spans"),
                                         fine.name, count_of(fine.variables.size(), "tag variable", "tag variables")),
                             {},
                             {{fine.range, "it is declared here"}}});
    return;
  }
  const bool is_first = std::ranges::count(unit.graph.coarse_steps, *step, &ir::CoarseStep::step) == 0;
  if (is_first) fix_axes(unit, result);
  unit.graph.coarse_steps.push_back(std::move(result));
}

}  // namespace

void lower_coarse_steps(Unit& unit) {
  for (const syntax::Coarse& coarse : unit.file.coarse_steps) lower_coarse(unit, coarse);
}

}  // namespace cncc::sema
