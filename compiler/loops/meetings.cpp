// Cuts rows where their variable meets another of the step's tag.
#include <algorithm>

#include "ir/expressions.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {
namespace {

// The steps that lie `nearest` to `furthest` beyond the mark. The loop counts that distance, from whose sign the C++
// compiler folds the body's comparisons of the two variables.
Node piece_of(Kernel& kernel, Loop row, const Expr& mark, const Expr& nearest, const Expr& furthest) {
  const int distance = kernel.add_variable("distance");
  row.body.insert(row.body.begin(), {Let{row.range.variable, ir::add(mark, ir::variable(distance))}});
  row.range = {distance, nearest, furthest};
  return {std::move(row)};
}

Nodes split(Kernel& kernel, Node node) {
  const Call* const call = call_in_lanes(node);
  if (call == nullptr || !has_unbounded_read(*call)) return {std::move(node)};
  const Loop& row = *node.as<Loop>();
  const int variable = row.range.variable;
  const auto meeting = std::ranges::find_if(call->meetings, [&](const std::pair<int, int>& pair) {
    return call->tag[pair.first] == ir::variable(variable) && !mentions(call->tag[pair.second], variable);
  });
  if (meeting == call->meetings.end() || row.kind != Loop::Kind::independent || row.stride != 1)
    return {std::move(node)};

  const Expr& mark = call->tag[meeting->second];
  const Expr first = ir::subtract(row.range.first, mark);
  const Expr last = ir::subtract(row.range.last, mark);
  const auto at = &Expr::constant;
  Nodes pieces{piece_of(kernel, row, mark, first, ir::min(last, at(-1))),
               piece_of(kernel, row, mark, ir::max(first, at(0)), ir::min(last, at(0))),
               piece_of(kernel, row, mark, ir::max(first, at(1)), last)};
  pieces[1].as<Loop>()->kind = Loop::Kind::serial;

  // The row that the mark names is special as well. A body's tests for it fold in all others.
  const auto outer = std::find_if(call->tag.rbegin(), call->tag.rend(),
                                  [&](const Expr& part) { return part != mark && !mentions(part, variable); });
  if (outer == call->tag.rend()) return pieces;
  const Expr meets = ir::equal(*outer, mark);
  return {{If{.condition = ir::negation(meets), .likely = true, .body = std::move(pieces)}},
          {If{.condition = meets, .body = {std::move(node)}}}};
}

}  // namespace

void split_at_meetings(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) { return split(kernel, std::move(node)); });
}

}  // namespace cncc::loops
