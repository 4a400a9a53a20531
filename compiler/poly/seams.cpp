#include "poly/seams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ir/expressions.hpp"
#include "poly/export.hpp"
#include "poly/within_budget.hpp"

namespace cncc::poly {
namespace {

using ir::Expr;

class SeamCopier {
 public:
  explicit SeamCopier(const Model& model) : model_(model), graph_(model.graph()) {}

  std::optional<ir::Graph> run() {
    for (int item = 0; item < std::ssize(graph_.items); ++item) {
      const ir::Item& declared = graph_.items[item];
      const std::optional<ir::Reference> seam = seam_of(item);
      if (!seam || declared.reduction != ir::Reduction::none || !goes_by_rounds(*seam)) continue;
      within_budget(model_.context().ctx(), step_budget, "[" + declared.name + "]", declared.range,
                    [&] { copy_across(*seam); });
    }
    return graph_.steps.size() > model_.graph().steps.size() ? std::optional(std::move(graph_)) : std::nullopt;
  }

 private:
  static int wrapped_index(const ir::Reference& reference) {
    const auto wraps = [](const ir::Key& key) { return key.border && key.border->kind == ir::Border::Kind::wrap; };
    return static_cast<int>(std::ranges::find_if(reference.keys, wraps) - reference.keys.begin());
  }

  // A read of each cell of the item, through its first wrap alone. The ends of a row cost little, so a wrap of the last
  // index counts only where that is the only one besides time.
  [[nodiscard]] std::optional<ir::Reference> seam_of(int item) const {
    const int dimensions = graph_.items[item].dimensions;
    for (const ir::Step& step : model_.graph().steps) {
      for (const ir::Read& read : step.reads) {
        const ir::Reference& reference = read.choices[0].reference;
        const int index = wrapped_index(reference);
        if (reference.item != item || index == 0 || index >= std::max(dimensions - 1, std::min(dimensions, 2)))
          continue;
        ir::Reference seam{item, {}, reference.range};
        for (int each = 0; each < dimensions; ++each) seam.keys.push_back({ir::variable(each)});
        seam.keys[index].border = reference.keys[index].border;
        return seam;
      }
    }
    return std::nullopt;
  }

  // Whether steps write the item, and read only other rounds of it. A sweep would have to stop for each copy.
  [[nodiscard]] bool goes_by_rounds(const ir::Reference& seam) const {
    bool is_written = false;
    for (const ir::Step& step : model_.graph().steps) {
      for (const ir::Write& write : step.writes) {
        if (write.reference.item != seam.item) continue;
        is_written = true;
        const auto is_of_same_round = [&](const ir::Choice& choice) {
          bool is_same = choice.reference.item == seam.item;
          for (int index = 0; is_same && index < wrapped_index(seam); ++index) {
            const Expr lag = ir::subtract(write.reference.keys[index].first, choice.reference.keys[index].first);
            is_same = !ir::is_constant(lag) || lag.value == 0;
          }
          return is_same;
        };
        for (const ir::Read& read : step.reads) {
          if (std::ranges::any_of(read.choices, is_of_same_round)) return false;
        }
      }
    }
    return is_written;
  }

  void copy_across(const ir::Reference& seam) {
    const int index = wrapped_index(seam);
    const int dimensions = static_cast<int>(seam.keys.size());
    const ir::Border border = seam.keys[index].border.value();
    const auto beyond = [&](Index distance) {
      const Expr cells = Expr::constant(distance);
      return std::array{
          model_.condition(ir::less_equal(ir::variable(index), ir::subtract(border.first, cells)), dimensions),
          model_.condition(ir::less_equal(ir::add(border.last, cells), ir::variable(index)), dimensions)};
    };
    const auto [below, above] = beyond(1);
    const auto [far_below, far_above] = beyond(cnc::widest_rim);

    isl::set copied = isl::set::empty(below.space());
    isl::set seen = model_.produced(seam.item);  // Where anything else would notice a copy.
    std::vector<ir::Key*> unwrapped;
    for (int step = 0; step < std::ssize(model_.graph().steps); ++step) {
      const int variables = static_cast<int>(graph_.steps[step].variables.size());
      for (ir::Read& read : graph_.steps[step].reads) {
        for (ir::Choice& choice : read.choices) {
          if (choice.reference.item != seam.item) continue;
          ir::Reference direct = choice.reference;
          const std::optional<ir::Border> own = std::exchange(direct.keys[index].border, std::nullopt);
          const bool crosses = own && own->kind == border.kind && own->first == border.first &&
                               own->last == border.last && variables > index;
          isl::set& cells = crosses ? copied : seen;
          cells = cells.unite(
              model_.step(step).domain.apply(model_.access(crosses ? direct : choice.reference, variables)));
          if (crosses) unwrapped.push_back(&choice.reference.keys[index]);
        }
      }
    }
    for (const ir::Array& output : graph_.outputs) {
      if (output.reference.item == seam.item) seen = seen.unite(model_.cells(output));
    }
    copied = copied.intersect(model_.present(seam)).coalesce();
    if (!seen.is_disjoint(below.unite(above)) || !copied.is_disjoint(far_below.unite(far_above))) return;
    if (copied.is_disjoint(below.unite(above))) return;

    for (ir::Key* key : unwrapped) key->border.reset();
    const Expr length = ir::length({border.first, border.last});
    add_copy(seam, "below", copied.intersect(below), length);
    add_copy(seam, "above", copied.intersect(above), ir::scale(length, -1));
  }

  void add_copy(const ir::Reference& seam, std::string_view side, const isl::set& cells, const Expr& shift) {
    if (cells.is_empty()) return;
    const ir::Item& item = graph_.items[seam.item];
    const int index = wrapped_index(seam);
    ir::Reference to = seam;
    to.keys[index].border.reset();
    ir::Reference from = to;
    from.keys[index].first = ir::add(from.keys[index].first, shift);
    ir::Step step{.name = fmt::format("{}.{}", item.name, side),
                  .domain = to_expr(cells.coalesce().gist_params(model_.context())),
                  .reads = {{"source", {{from}}}},
                  .writes = {{"target", to}},
                  .body = item.type,
                  .scope = static_cast<int>(graph_.scopes.size()),
                  .range = item.range,
                  .is_port = true,
                  .copies = true};
    step.body.text = "target = source;";
    while (std::ssize(step.variables) < item.dimensions)
      step.variables.push_back(fmt::format("i{}", step.variables.size()));
    graph_.scopes.emplace_back();
    graph_.steps.push_back(std::move(step));
  }

  const Model& model_;
  ir::Graph graph_;
};

}  // namespace

std::optional<ir::Graph> with_seam_copies(const Model& model) {
  const ir::Graph& graph = model.graph();
  const auto has_borders = [](const ir::Item& item) { return !item.borders.empty(); };
  // Only the plain plan runs chains, and a graph with such lines has none.
  if (!graph.tiles.empty() || !graph.places.empty() || std::ranges::none_of(graph.items, has_borders))
    return std::nullopt;
  return SeamCopier(model).run();
}

}  // namespace cncc::poly
