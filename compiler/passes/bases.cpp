#include "passes/bases.hpp"

#include <algorithm>

#include "passes/sites.hpp"
#include "poly/lattice.hpp"

namespace cncc::passes {
namespace {

// A coarse step's blocks are boxes of indices, and must be boxes of cells too.
bool suits_coarse_steps(const ir::Graph& graph, int item, const poly::AffineMap& basis) {
  const auto names_item = [&](const ir::CoarseStep::Block& block) {
    return (block.source && block.source->item == item) || (block.target && block.target->item == item);
  };
  const auto uses_item = [&](const ir::CoarseStep& coarse) { return std::ranges::any_of(coarse.blocks, names_item); };
  const auto same_variables = [&](const poly::AffineRow& a, const poly::AffineRow& b) {
    return std::equal(a.begin(), a.begin() + basis.variables, b.begin());
  };
  return std::ranges::none_of(graph.coarse_steps, uses_item) ||
         std::ranges::equal(basis.rows, poly::AffineMap::identity(basis.variables, basis.sizes).rows, same_variables);
}

// The basis with a multiple of an earlier index taken from that one, if this leaves it narrow.
std::optional<poly::AffineMap> narrowing(const isl::set& produced, const poly::AffineMap& basis, int index) {
  for (int earlier = 0; earlier < index; ++earlier) {
    for (const Index factor : {-1, 1, -2, 2}) {
      poly::AffineMap trial = basis;
      trial.rows[index][earlier] = factor;
      if (is_narrow(produced.apply(poly::to_multi_aff(produced.space(), trial).as_map()), index)) return trial;
    }
  }
  return std::nullopt;
}

poly::AffineMap sheared(const isl::set& produced, poly::AffineMap basis) {
  for (int index = 1; index < basis.variables; ++index) {
    if (!is_narrow(produced, index)) basis = narrowing(produced, basis, index).value_or(basis);
  }
  return basis;
}

}  // namespace

std::vector<CellBasis> thin_bases(const poly::Model& model, const Dataflow& flow) {
  std::vector<CellBasis> bases;
  for (const FlowItem& item : flow.items) {
    const auto same = poly::AffineMap::identity(item.dimensions, static_cast<int>(model.graph().sizes.size()));
    const poly::AffineMap thin = sheared(model.produced(item.declared), same);
    bases.push_back({suits_coarse_steps(model.graph(), item.declared, thin) ? thin : same});
  }
  return bases;
}

std::vector<CellBasis> choose_bases(const poly::Model& model, const Schedule& schedule) {
  std::vector<CellBasis> bases = thin_bases(model, schedule.flow);

  // A stage whose tiles wait for each other has the most to gain.
  std::vector<std::pair<std::ptrdiff_t, bool>> best(bases.size(), {-1, false});
  for (int index = 0; index < std::ssize(schedule.stages); ++index) {
    const Stage& stage = schedule.stages[index];
    for (int position = 0; position < std::ssize(stage.statements); ++position) {
      const poly::AffineMap to_point = stage.statements[position].affine_axes();
      if (to_point.rows.size() != stage.axes.size() || !to_point.inverse()) continue;
      const std::pair claim{std::ranges::count(stage.axes, true, &cnc::AxisPlan::carries), position == stage.dominant};
      for (const Action::Access& write : schedule.flow.actions[stage.statements[position].action].writes) {
        const auto to_tag = write.indices.inverse();
        if (!to_tag || claim <= best[write.item] || schedule.flow.items[write.item].reduction != ir::Reduction::none) {
          continue;
        }
        if (!suits_coarse_steps(model.graph(), write.item, to_point.after(*to_tag))) continue;
        best[write.item] = claim;
        bases[write.item] = {to_point.after(*to_tag), index};
      }
    }
  }
  return bases;
}

}  // namespace cncc::passes
