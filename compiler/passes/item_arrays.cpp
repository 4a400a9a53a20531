#include "passes/item_arrays.hpp"

#include <algorithm>
#include <limits>

#include "poly/export.hpp"
#include "poly/lattice.hpp"

namespace cncc::passes {
namespace {

constexpr Index most_slices = 256;  // Each is an allocation of its own.
constexpr std::size_t most_pins = 8;
constexpr int after_all = std::numeric_limits<int>::max();

// (path[0], first sequential axis, path[1], ...), filled up with zeros.
isl::map time_of(const isl::space& points, const std::vector<int>& path, int length) {
  std::vector<isl::aff> time;
  for (int position = 0; position < length; ++position) {
    const int level = position / 2;
    const bool is_axis = position % 2 == 1 && level + 1 < std::ssize(path);
    time.push_back(
        is_axis ? poly::coordinate_form(points, level)
                : poly::linear_form(points, {}, position % 2 == 0 && level < std::ssize(path) ? path[level] : 0));
  }
  return poly::tuple_of_forms(points, time).as_map();
}

// A cell -> its place in a slice.
isl::map place_in_slice(const poly::Model& model, const cnc::ItemPlan& item) {
  const isl::space cells = model.space(item.dimensions);
  std::vector<isl::aff> kept;
  for (int dimension = 0; dimension < item.dimensions; ++dimension) {
    if (item.moduli[dimension] == 0) kept.push_back(poly::coordinate_form(cells, dimension));
  }
  return poly::tuple_of_forms(cells, kept).as_map();
}

// The number of kept dimensions, and the place of the one with unit stride among them.
std::pair<std::ptrdiff_t, std::ptrdiff_t> shape_of(const cnc::ItemPlan& item) {
  return {std::ranges::count(item.moduli, 0),
          std::count(item.moduli.begin(), item.moduli.begin() + std::max(item.unit_dimension, 0), 0)};
}

}  // namespace

ItemArrays::ItemArrays(const poly::Model& model, const Dataflow& flow, const std::vector<PlacedStage>& stages,
                       const std::vector<CellBasis>& bases)
    : model_(model), flow_(flow), bases_(bases), uses_(flow.items.size()), scattered_(flow.items.size()) {
  for (const FlowItem& item : flow.items) pins_.emplace_back(item.dimensions);
  for (const PlacedStage& placed : stages)
    time_length_ = std::max(time_length_, 2 * static_cast<int>(placed.stage->path.size()) - 1);
  for (int stage = 0; stage < std::ssize(stages); ++stage) {
    const std::vector<int>& path = stages[stage].stage->path;
    const isl::map time = time_of(stages[stage].space, path, time_length_);
    for (const Site& site : stages[stage].sites) {
      for (int dimension = 0; dimension < std::ssize(site.fixed_indices) && !site.writes && path.size() > 1;
           ++dimension) {
        const std::optional<isl::aff>& index = site.fixed_indices[dimension];
        if (index && !poly::ask(isl_aff_involves_dims, *index, isl_dim_in, 0, stages[stage].axes()))
          add_pin(site.item, dimension, poly::to_expr(*index));
      }
      if (site.writes && !site.cell && flow.items[site.item].reduction != ir::Reduction::none)
        scattered_[site.item] = true;
      std::vector<Use>& uses = uses_[site.item];
      if (!uses.empty() && uses.back().stage == stage && uses.back().statement == site.statement &&
          uses.back().writes == site.writes) {
        uses.back().cells = uses.back().cells.unite(site.relation);
      } else {
        uses.push_back({stage, site.statement, path.front(), site.writes, site.relation, time});
      }
    }
  }
  for (const ir::Array& input : model.graph().inputs)
    add_array_use(input, flow.written_item[input.reference.item], true);
  for (const ir::Array& output : model.graph().outputs) add_array_use(output, output.reference.item, false);
}

void ItemArrays::add_pin(int item, int dimension, const cnc::Expr& value) {
  std::vector<cnc::Expr>& pins = pins_[item][dimension];
  if (pins.size() < most_pins && std::ranges::count(pins, value) == 0) pins.push_back(value);
}

void ItemArrays::add_array_use(const ir::Array& array, int item, bool writes) {
  for (int dimension = 0; dimension < std::ssize(array.reference.keys) && !writes; ++dimension) {
    if (const ir::Key& key = array.reference.keys[dimension]; !key.last) add_pin(item, dimension, key.first);
  }
  const isl::set indices = model_.cells(array);
  const int root = writes ? -1 : after_all;
  uses_[item].push_back(
      {.root = root,
       .writes = writes,
       .cells = poly::to_multi_aff(indices.space(), bases_[item].cell).as_map().intersect_domain(indices),
       .time = time_of(indices.space(), {root}, time_length_)});
}

bool ItemArrays::written(int item) const {
  return std::ranges::any_of(uses_[item], [](const Use& use) { return use.writes && use.stage >= 0; });
}

isl::map ItemArrays::overtaken(const Use& use, const Use& write, bool reads_first) const {
  isl::map unordered = poly::call(isl_map_lex_ge_map, use.time, write.time);
  if (reads_first && !use.writes && use.stage >= 0 && use.stage == write.stage && use.statement == write.statement)
    unordered = unordered.subtract(poly::call(isl_map_identity, unordered.space()));
  return use.cells.reverse().apply_range(unordered).apply_range(write.cells);
}

void ItemArrays::fold(int item, const std::vector<bool>& fixed, cnc::ItemPlan& plan) const {
  plan.pins.assign(fixed.size(), {});
  plan.moduli = moduli(item, fixed, plan.pins);
  for (std::size_t dimension = 0; dimension < fixed.size(); ++dimension) {
    if (!fixed[dimension] || plan.moduli[dimension] > 0 || pins_[item][dimension].empty()) continue;
    Pins pins = plan.pins;
    pins[dimension] = pins_[item][dimension];
    const std::vector<Index> folded = moduli(item, fixed, pins);
    if (folded[dimension] == 0 || std::ranges::count(folded, 0) >= std::ranges::count(plan.moduli, 0)) continue;
    plan.moduli = folded;
    plan.pins = pins;
  }
}

std::vector<Index> ItemArrays::moduli(int item, const std::vector<bool>& fixed, const Pins& pins) const {
  std::vector<Index> moduli(fixed.size());
  if (std::ranges::count(fixed, true) == 0 || !written(item)) return moduli;

  // Only cells in the same place of different slices can come to share memory.
  const isl::space space = model_.space(static_cast<int>(fixed.size()));
  isl::set ahead = isl::set::empty(space);
  for (const Use& write : uses_[item]) {
    for (const Use& use : write.writes ? uses_[item] : std::vector<Use>{}) {
      isl::map pairs = overtaken(use, write, flow_.items[item].reduction == ir::Reduction::none);
      for (int dimension = 0; dimension < std::ssize(fixed); ++dimension) {
        if (!fixed[dimension]) pairs = poly::call(isl_map_equate, pairs, isl_dim_in, dimension, isl_dim_out, dimension);
      }
      for (int dimension = 0; dimension < std::ssize(fixed); ++dimension) {
        const isl::pw_aff coordinate = poly::coordinate_form(space, dimension);
        for (const cnc::Expr& pin : pins[dimension]) {
          const isl::set own = coordinate.eq_set(model_.value(pin, static_cast<int>(fixed.size())));
          pairs = pairs.intersect_domain(own).intersect_range(own).unite(
              pairs.intersect_domain(own.complement()).intersect_range(own.complement()));
        }
      }
      ahead = ahead.unite(pairs.deltas().project_out_all_params()).coalesce();
    }
  }
  isl::set conflicts = ahead.intersect(poly::call(isl_set_neg, ahead));

  // A dimension is folded among the conflicts that the others before it leave. Those that stay whole come first.
  const auto furthest = [&](int dimension) { return conflicts.dim_max_val(dimension); };
  const auto settle = [&](int dimension) {
    conflicts = poly::call(isl_set_fix_si, conflicts, isl_dim_set, dimension, 0);
  };
  std::vector<bool> open = fixed;
  for (int dimension = 0; dimension < std::ssize(fixed); ++dimension) {
    if (!open[dimension] || conflicts.is_empty() || furthest(dimension).lt(most_slices)) continue;
    open[dimension] = false;
    settle(dimension);
  }
  Index slices = 1;
  for (int dimension = 0; dimension < std::ssize(fixed); ++dimension) {
    if (!open[dimension]) continue;
    const Index modulus = conflicts.is_empty() ? 1 : poly::to_index(furthest(dimension)) + 1;
    settle(dimension);
    if (slices * (modulus + std::ssize(pins[dimension])) > most_slices) continue;
    moduli[dimension] = modulus;
    slices *= modulus + std::ssize(pins[dimension]);
  }
  return moduli;
}

bool ItemArrays::conflict(const cnc::ItemPlan& a, int first, const cnc::ItemPlan& b, int second) const {
  const auto outlasts = [&](int old, int young) {
    return std::ranges::max(uses_[old], {}, &Use::root).root >= std::ranges::min(uses_[young], {}, &Use::root).root;
  };
  if (!outlasts(first, second) || !outlasts(second, first)) return false;

  const isl::map same_place = place_in_slice(model_, a).apply_range(place_in_slice(model_, b).reverse());
  const auto overtakes = [&](int old, int young, const isl::map& among) {
    isl::map pairs = isl::map::empty(among.space());
    for (const Use& write : uses_[young]) {
      for (const Use& use : uses_[old]) {
        if (write.writes) pairs = pairs.unite(overtaken(use, write, /*reads_first=*/true).intersect(among));
      }
    }
    return pairs;
  };
  const isl::map one_way = overtakes(first, second, same_place);
  return !one_way.is_empty() && !overtakes(second, first, same_place.reverse()).is_disjoint(one_way.reverse());
}

// A rim is filled once, so nothing else may ever lie there.
bool ItemArrays::rims_clash(const std::vector<Rim>& rims, const std::vector<cnc::ItemPlan>& items, int first,
                            int second) const {
  const auto places = [&](const isl::set& cells, int item) { return cells.apply(place_in_slice(model_, items[item])); };
  for (const Rim& rim : rims) {
    if (rim.item != first) continue;
    const isl::set own = places(rim.cells, first);
    if (!own.is_disjoint(places(model_.produced(second), second))) return true;
    for (const Rim& other : rims) {
      if (other.item == second && !same_fallback(model_.graph(), rim, other) &&
          !own.is_disjoint(places(other.cells, second))) {
        return true;
      }
    }
  }
  return false;
}

// Partial values start as the identity before all phases, so nothing else may use the array until they are combined.
bool ItemArrays::can_sum_in_place(const std::vector<cnc::ItemPlan>& items, const std::vector<int>& sharers, int total,
                                  int partial) const {
  const int combined = std::ranges::max(uses_[partial], {}, &Use::root).root;
  const auto begins_later = [&](int item) {
    return item == total || std::ranges::min(uses_[item], {}, &Use::root).root > combined;
  };
  const auto unfolded = [&](int item) { return std::ranges::count(items[item].moduli, 0) == items[item].dimensions; };
  return unfolded(total) && unfolded(partial) && shape_of(items[total]) == shape_of(items[partial]) &&
         bases_[total].cell == bases_[partial].cell && std::ranges::all_of(sharers, begins_later);
}

void ItemArrays::share(const std::vector<Rim>& rims, std::vector<cnc::ItemPlan>& items) const {
  const ir::Graph& graph = model_.graph();
  // The total of a scatter in a loop keeps the identity from round to round, wherever nothing is written.
  const auto is_sparse = [&](int item) {
    const std::vector<Index>& moduli = items[flow_.written_item[item]].moduli;
    return scattered_[flow_.written_item[item]] && std::ranges::count(moduli, 0) < std::ssize(moduli);
  };
  const auto can_share = [&](int item) {
    const poly::AffineMap& basis = bases_[item].cell;
    return item < std::ssize(graph.items) && written(item) && !is_sparse(item) &&
           basis == poly::AffineMap::identity(basis.variables, basis.sizes) &&
           std::ranges::all_of(
               items[item].moduli, [](Index modulus) { return modulus <= 1; }) &&
           std::ranges::all_of(items[item].pins, &std::vector<cnc::Expr>::empty);
  };
  const auto has_rim = [&](int item) { return std::ranges::count(rims, item, &Rim::item) > 0; };
  // An array with a rim cannot be the caller's output.
  const auto fit = [&](int a, int b) {
    return can_share(a) && shape_of(items[a]) == shape_of(items[b]) && has_rim(a) == has_rim(b) &&
           graph.items[a].type.text == graph.items[b].type.text && !conflict(items[a], a, items[b], b) &&
           !rims_clash(rims, items, a, b) && !rims_clash(rims, items, b, a);
  };
  std::vector<std::vector<int>> arrays;
  for (int item = 0; item < std::ssize(items); ++item) {
    auto array = std::ranges::find_if(arrays, [&](const std::vector<int>& members) {
      return can_share(item) &&
             std::all_of(members.rbegin(), members.rend(), [&](int other) { return fit(other, item); });
    });
    if (array == arrays.end()) array = arrays.emplace(array);
    array->push_back(item);
    items[item].array = static_cast<int>(array - arrays.begin());
  }
  for (int total = 0; total < std::ssize(graph.items); ++total) {
    const int partial = flow_.written_item[total];
    if (partial != total && can_share(total) && !has_rim(total) &&
        can_sum_in_place(items, arrays[items[total].array], total, partial))
      items[partial].array = items[total].array;
  }
}

}  // namespace cncc::passes
