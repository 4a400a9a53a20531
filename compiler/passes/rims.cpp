#include "passes/rims.hpp"

#include <algorithm>

#include "ir/expressions.hpp"
#include "poly/export.hpp"
#include "poly/lattice.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::passes {
namespace {

using cnc::widest_rim;

bool is_fixed(const PlacedStage& placed, const Site& site, int dimension) {
  const int first = placed.count(cnc::AxisPlan::Kind::sequential);
  if (site.fixed_indices.empty() || !site.fixed_indices[dimension]) return false;
  return !poly::ask(isl_aff_involves_dims, *site.fixed_indices[dimension], isl_dim_in, first, placed.axes() - first);
}

// Whether each of the cells lies near one of `produced`, at all sizes that produce any.
bool lies_near(const isl::set& cells, const isl::set& produced) {
  isl::set offsets = isl::set::universe(cells.space());
  for (int dimension = 0; dimension < static_cast<int>(cells.tuple_dim()); ++dimension) {
    offsets = poly::call(isl_set_lower_bound_si, offsets, isl_dim_set, dimension, -widest_rim);
    offsets = poly::call(isl_set_upper_bound_si, offsets, isl_dim_set, dimension, widest_rim);
  }
  return cells.intersect_params(produced.params()).is_subset(poly::call(isl_set_sum, produced, offsets));
}

std::optional<Rim> rim_of(const poly::Model& model, int item, int step, int read, const std::vector<bool>& fixed) {
  const ir::Step& reader = model.graph().steps[step];
  const ir::Reference& reference = reader.reads[read].choices.front().reference;
  const isl::set& produced = model.produced(reference.item);
  const isl::set reached = model.step(step).domain.apply(model.access(reference, std::ssize(reader.variables)));

  // A time at which nothing is produced has no rim either: there the read falls back as a whole.
  std::vector<bool> moving = fixed;
  moving.flip();
  const isl::set times = at_any(produced, moving);
  const isl::set ever = at_any(produced, fixed);
  const isl::set cells = at_any(reached.intersect(times), fixed).subtract(ever).coalesce();
  if (cells.is_empty() || std::ranges::any_of(poly::convex_pieces(cells), poly::has_quotients) ||
      !lies_near(cells, ever)) {
    return std::nullopt;
  }
  return Rim{item, step, read, cells, simplified(produced.unite(cells.intersect(times)))};
}

}  // namespace

isl::set at_any(const isl::set& set, const std::vector<bool>& dimensions) {
  isl::set freed = set;
  for (int dimension = 0; dimension < std::ssize(dimensions); ++dimension) {
    if (dimensions[dimension]) freed = poly::call(isl_set_eliminate, freed, isl_dim_set, dimension, 1);
  }
  return simplified(freed);
}

bool same_fallback(const ir::Graph& graph, const Rim& a, const Rim& b) {
  const auto value = [&](const Rim& rim) {
    const ir::Value& fallback = graph.steps[rim.step].reads[rim.read].fallback.value();
    const bool is_number = syntax::is_cpp_number(fallback.code.text);
    return std::tuple(fallback.code.text, fallback.is_list, is_number ? 0 : graph.steps[rim.step].scope);
  };
  return value(a) == value(b);
}

FixedDimensions fixed_dimensions(const Dataflow& flow, const std::vector<PlacedStage>& stages,
                                 const std::vector<CellBasis>& bases) {
  FixedDimensions fixed;
  for (std::size_t item = 0; item < flow.items.size(); ++item) {
    const poly::AffineMap& basis = bases[item].cell;
    fixed.emplace_back(flow.items[item].dimensions, basis == poly::AffineMap::identity(basis.variables, basis.sizes));
  }
  for (const PlacedStage& placed : stages) {
    for (const Site& site : placed.sites) {
      for (int dimension = 0; dimension < flow.items[site.item].dimensions; ++dimension)
        fixed[site.item][dimension] = fixed[site.item][dimension] && is_fixed(placed, site, dimension);
    }
  }
  return fixed;
}

std::vector<Rim> find_rims(const poly::Model& model, const Dataflow& flow, const FixedDimensions& fixed,
                           const std::vector<bool>& wanted) {
  const ir::Graph& graph = model.graph();
  std::vector<Rim> rims;
  for (int step = 0; step < std::ssize(graph.steps); ++step) {
    for (int number = 0; number < std::ssize(graph.steps[step].reads); ++number) {
      const ir::Read& read = graph.steps[step].reads[number];
      const int item = flow.item_read(graph, step, number);
      if (!wanted[item] || read.choices.size() > 1 || read.choices[0].condition || !read.fallback ||
          read.fallback->uses_tag || ir::has_border(read.choices[0].reference)) {
        continue;
      }
      const std::optional<Rim> rim = rim_of(model, item, step, number, fixed[item]);
      const auto clashes = [&](const Rim& other) {
        return other.item == item && !same_fallback(graph, other, *rim) && !other.cells.is_disjoint(rim->cells);
      };
      if (rim && std::ranges::none_of(rims, clashes)) rims.push_back(*rim);
    }
  }
  return rims;
}

}  // namespace cncc::passes
