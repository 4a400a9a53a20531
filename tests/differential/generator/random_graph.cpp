#include "differential/generator/random_graph.hpp"

#include "differential/generator/item_types.hpp"
#include "differential/generator/reference.hpp"
#include "differential/generator/shapes.hpp"
#include "passes/tiling.hpp"

namespace cncc::test {
namespace {

using ir::Expr;

// The reference checks the model's verdict on where a read needs no fallback, or can take an `if`.
void drop_needless_fallbacks(RandomGraph& random, const poly::Model& model, Dice& dice) {
  ir::Graph& graph = random.graph;
  for (int number = 0; number < std::ssize(graph.steps); ++number) {
    ir::Step& step = graph.steps[number];
    const int variables = static_cast<int>(step.variables.size());
    const auto is_produced = [&](const ir::Reference& reference, const Expr& where) {
      const isl::set readers = model.step(number).domain.intersect(model.condition(where, variables));
      return readers.apply(model.named(reference, variables)).is_subset(model.present(reference));
    };
    Expr inside = Expr::always();
    for (int k = 0; k < variables; ++k) {
      const ir::Key& loop = random.secrets[number].loops[k];
      inside = ir::all({inside, ir::less_equal(shifted(loop.first, 2), ir::variable(k))});
      if (k > 0) inside = ir::all({inside, ir::less_equal(ir::variable(k), shifted(*loop.last, -2))});
    }
    for (ir::Read& read : step.reads) {
      ir::Choice& last = read.choices.back();
      if (!ir::is_ranged(last.reference) && variables > 0 && dice.percent(25)) {
        if (is_produced(last.reference, inside)) last.condition = inside;
      } else if (dice.percent(70) && is_produced(last.reference, Expr::always())) {
        read.fallback.reset();
      }
    }
  }
  for (ir::Array& output : graph.outputs) {
    if (model.cells(output).is_subset(model.produced(output.reference.item))) output.fallback.reset();
  }
}

// Guesses axes until the compiler calls some legal. The runs then check that verdict.
void add_tile_line(ir::Graph& graph, const poly::Model& model, Dice& dice, int shared) {
  for (int guess = 0; guess < 3; ++guess) {
    ir::TileDirective line{dice.between(0, static_cast<int>(graph.steps.size()) - 1)};
    const int variables = static_cast<int>(graph.steps[line.step].variables.size());
    if (variables == 0) continue;
    const int sequential = dice.between(0, shared);
    for (int k = 0, axes = dice.percent(70) ? variables : dice.between(1, variables); k < axes; ++k) {
      const int skew = k > 0 && sequential == 0 ? dice.one_of({0, 1, 2, 3}) : 0;
      line.axes.push_back(ir::add(ir::variable(k), ir::scale(ir::variable(0), skew)));
      line.sizes.push_back(number(k < sequential ? 1 : dice.between(2, 6)));
    }
    graph.tiles = {line};
    try {
      passes::schedule(model);
      return;
    } catch (const passes::ScheduleError&) {
      graph.tiles.clear();
    }
  }
}

}  // namespace

std::optional<RandomGraph> finished(RandomGraph random, Dice& dice, int shared) {
  if (!shows_its_work(random)) return std::nullopt;
  const poly::Context isl;
  const poly::Model model(isl.get(), random.graph);
  drop_needless_fallbacks(random, model, dice);
  if (dice.percent(20)) add_tile_line(random.graph, model, dice, shared);
  return random;
}

RandomGraph random_graph(std::uint64_t seed, bool only_time_loops) {
  const bool is_solver = only_time_loops ? seed % 2 == 1 : seed % 8 == 6;
  for (Dice seeds(seed);;) {
    std::optional<RandomGraph> random = only_time_loops || seed % 4 == 2 ? draw_time_loop(seeds.bits(), is_solver)
                                                                         : draw_groups(seeds.bits(), seed % 4 == 0);
    if (random) return std::move(*random);
  }
}

const ir::Read* turned_read(const RandomGraph& random, std::size_t step) {
  const ir::Reference& written = random.graph.steps[step].writes[0].reference;
  const auto type = [&](const ir::Reference& reference) { return random.graph.items[reference.item].type.text; };
  if (random.secrets[step].salt % 3 != 0 || !is_pair(type(written))) return nullptr;
  for (const ir::Read& read : random.graph.steps[step].reads) {
    const ir::Reference& first = read.choices[0].reference;
    if (!ir::is_ranged(first) && type(first) == type(written)) return &read;
  }
  return nullptr;
}

}  // namespace cncc::test
