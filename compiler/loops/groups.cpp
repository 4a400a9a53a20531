// Finds the rows that gain from running side by side.
#include <algorithm>
#include <span>

#include "ir/expressions.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {
namespace {

constexpr int most_loads = 3;  // A step with more is not waiting for memory alone.

// Whether the call loads little, and some of it only once in the two loops.
bool streams(const Call& call, int outer, int inner) {
  int loads = 0;
  bool fresh = false;
  for (const Read& read : call.reads) {
    if (read.cells.empty()) return false;
    for (const Load& load : read.cells) {
      for (const Load::Choice& choice : load.choices) {
        ++loads;
        fresh = fresh || (mentions(choice.place, outer) && mentions(choice.place, inner));
      }
    }
  }
  return fresh && loads <= most_loads;
}

// Rows that do nothing but give one value to a reduction cannot disturb each other.
Store* only_term(const Kernel& kernel, Call& call) {
  Store* const store = only_store(call);
  return store != nullptr && kernel.buffer_of(store->place).combines ? store : nullptr;
}

// Whether a node that comes before the row is the same in every iteration of the loop around it.
bool is_steady(const Node& node, int outer) {
  if (const Let* let = node.as<Let>()) return !mentions(let->value, outer);
  const Count* count = node.as<Count>();
  return count != nullptr && !mentions(count->steps, outer);
}

// The loop's body must be some lets and a count, and then the row, which may be behind a test and some holds.
Nodes grouped(Kernel& kernel, Node node) {
  Loop* const loop = node.as<Loop>();
  if (loop == nullptr || loop->kind != Loop::Kind::serial || loop->stride != 1 || loop->body.empty())
    return {std::move(node)};
  const int outer = loop->range.variable;
  If* const test = loop->body.back().as<If>();
  if (test != nullptr && test->body.empty()) return {std::move(node)};
  VectorRow* const row = (test != nullptr ? test->body : loop->body).back().as<VectorRow>();
  Call* const call = row != nullptr && !row->group ? only_call(row->body) : nullptr;
  Store* const term = call != nullptr ? only_term(kernel, *call) : nullptr;
  const auto is_hold = [](const Node& each) { return each.as<Hold>() != nullptr; };
  if (term == nullptr || mentions(term->place, outer) || !streams(*call, outer, row->range.variable) ||
      mentions(row->range.first, outer) || mentions(row->range.last, outer) ||
      !std::all_of(loop->body.begin(), loop->body.end() - 1,
                   [&](const Node& each) { return is_steady(each, outer); }) ||
      (test != nullptr &&
       (mentions(test->condition, outer) || !std::all_of(test->body.begin(), test->body.end() - 1, is_hold)))) {
    return {std::move(node)};
  }

  VectorRow::Group& group = row->group.emplace(VectorRow::Group{.rows = loop->range});
  if (row->totals.empty()) {
    const int local = kernel.add_local("column", Local::Kind::value, term->place.holder);
    group.columns.push_back({local, std::exchange(term->place, {Place::Kind::local, local, {}})});
  }
  if (test != nullptr) {
    for (const Node& hold : std::span(test->body).first(test->body.size() - 1)) group.holds.push_back(*hold.as<Hold>());
    std::erase_if(test->body, is_hold);
  }
  for (Node& each : loop->body) {
    if (Count* count = each.as<Count>()) count->times.push_back(loop->range);
  }
  return {{If{.condition = ir::less_equal(loop->range.first, loop->range.last),
              .likely = true,
              .body = std::move(loop->body)}}};
}

}  // namespace

void group_rows(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) { return grouped(kernel, std::move(node)); });
}

}  // namespace cncc::loops
