// Adds accesses whose cells depend on data to a loop over time.
#include <fmt/core.h>

#include "differential/generator/item_types.hpp"
#include "differential/generator/shapes.hpp"

namespace cncc::test {
namespace {

ir::Key whole(int axis) { return {number(0), shifted(ir::size(axis % 2), -1)}; }

// Any step may see all of an earlier round.
void add_gather(ir::Graph& graph, Dice& dice) {
  ir::Step& step = graph.steps[dice.between(0, static_cast<int>(graph.steps.size()) - 1)];
  ir::Reference reference = step.reads[0].choices[0].reference;
  if (reference.keys.size() < 2) return;
  reference.keys[0].first = shifted(ir::variable(0), -1);
  const int ranges = dice.between(1, std::min(2, static_cast<int>(reference.keys.size()) - 1));
  for (int axis = 0; axis + 1 < std::ssize(reference.keys); ++axis) {
    ir::Key& key = reference.keys[axis + 1];
    if (axis < ranges) {
      key.first = whole(axis).first;
      key.last = whole(axis).last;
    } else if (dice.percent(70)) {
      key.first = number(0);
      key.last.reset();
    }
  }
  step.reads.push_back({fmt::format("{}{}", sparse_prefix, step.reads.size()), {{reference}}, ir::Value{{"0"}}});
}

// A new step scatters into a field before each round, and the first step reads that.
void add_scatter(RandomGraph& random, Dice& dice) {
  ir::Graph& graph = random.graph;
  const int item = static_cast<int>(graph.items.size());
  const int axes = dice.between(1, std::min(2, static_cast<int>(graph.steps[0].variables.size()) - 1));
  graph.items.push_back({fmt::format("x{}", item),
                         {random_type(dice, false)},
                         axes + 1,
                         dice.one_of({ir::Reduction::sum, ir::Reduction::sum, ir::Reduction::max})});
  ir::Reference range{item, {{ir::variable(0)}}};
  ir::Reference own = range;
  for (int axis = 0; axis < axes; ++axis) {
    range.keys.push_back(whole(axis));
    own.keys.push_back({ir::variable(axis + 1)});
  }
  ir::Step& reader = graph.steps[0];
  reader.reads.push_back({fmt::format("r{}", reader.reads.size()), {{own}}, ir::Value{{"0"}}});

  const ir::Key sources = dice.percent(50) ? ir::Key{number(0), number(dice.between(0, 2))} : whole(0);
  const std::vector<ir::Key> loops{{number(1), ir::size(2)}, sources};
  ir::Step step{fmt::format("s{}", graph.steps.size()), {"t", "i"}};
  for (int variable = 0; variable < 2; ++variable) {
    step.domain = ir::all({step.domain, ir::less_equal(loops[variable].first, ir::variable(variable)),
                           ir::less_equal(ir::variable(variable), loops[variable].last.value())});
  }
  step.writes.push_back({fmt::format("{}0", sparse_prefix), range});
  graph.steps.push_back(step);
  random.secrets.push_back({loops, {ir::variable(0), number(-1), ir::variable(1)}, 5});
}

}  // namespace

void add_irregular_accesses(RandomGraph& random, Dice& dice) {
  if (dice.percent(75)) add_gather(random.graph, dice);
  if (dice.percent(60)) add_scatter(random, dice);
}

}  // namespace cncc::test
