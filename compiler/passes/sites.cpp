#include "passes/sites.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "ir/expressions.hpp"
#include "poly/export.hpp"
#include "poly/lattice.hpp"

namespace cncc::passes {
namespace {

constexpr Index most_bins_apart = 8;

isl::pw_multi_aff tuple_of(const isl::space& domain, const std::vector<isl::pw_aff>& forms) {
  isl::pw_multi_aff tuple = isl::multi_aff::zero(domain.add_unnamed_tuple(0));
  for (const isl::pw_aff& form : forms) tuple = tuple.flat_range_product(form);
  return tuple;
}

// Inverts as many of the affine axes as tell the instances apart.
isl::multi_aff tag_of_point(const Statement& statement, const isl::space& points) {
  const int axes = static_cast<int>(statement.axes.size());
  const int sizes = statement.affine_axes().sizes;
  poly::AffineMap chosen{statement.variables(), sizes, {}};
  poly::AffineMap selection{axes, sizes, {}};
  for (int axis = 0; axis < axes; ++axis) {
    const auto row = poly::to_row(statement.axes[axis]);
    if (!row) continue;
    chosen.rows.push_back(*row);
    if (chosen.rank() < std::ssize(chosen.rows)) {
      chosen.rows.pop_back();
    } else {
      selection.rows.push_back(poly::AffineMap::identity(axes, sizes).rows[axis]);
    }
  }
  if (const auto inverse = chosen.inverse()) return poly::to_multi_aff(points, inverse->after(selection));

  isl::multi_aff inverse;
  poly::to_multi_aff(statement.domain.space(), chosen)
      .as_map()
      .reverse()
      .as_pw_multi_aff()
      .foreach_piece([&](const isl::set&, const isl::multi_aff& piece) { inverse = piece; });
  return inverse.pullback(poly::to_multi_aff(points, selection));
}

// The extents of a reference's ranges, if they are constant and have at most that many cells in all.
std::optional<std::vector<Index>> constant_extents(const poly::Model& model, const ir::Reference& reference,
                                                   int variables, Index most_cells) {
  std::vector<Index> extents;
  Index cells = 1;
  for (const ir::Key& key : reference.keys) {
    if (!key.last) continue;
    const auto row = poly::to_row(model.value(*key.last, variables).sub(model.value(key.first, variables)));
    if (!row || std::any_of(row->begin(), row->end() - 1, [](Index factor) { return factor != 0; })) return {};
    if (row->back() < 0 || row->back() >= most_cells / cells) return {};
    cells *= extents.emplace_back(row->back() + 1);
  }
  return extents;
}

std::optional<std::vector<Index>> small_extents(const poly::Model& model, const ir::Reference& reference,
                                                int variables) {
  return constant_extents(model, reference, variables, most_cells_apart);
}

std::optional<isl::aff> only_piece(const isl::pw_aff& form) {
  return form.isa_aff() ? std::optional(form.as_aff()) : std::nullopt;
}

bool has_steady_ends(const ir::Reference& reference, int variables) {
  for (const ir::Key& key : reference.keys) {
    for (int variable = 0; variable < variables && key.last; ++variable) {
      if (loops::mentions(key.first, variable) || loops::mentions(*key.last, variable)) return false;
    }
  }
  return true;
}

class SiteCollector {
 public:
  SiteCollector(const poly::Model& model, const Dataflow& flow, const std::vector<CellBasis>& bases,
                const std::vector<Rim>& rims, PlacedStage& placed)
      : model_(model), flow_(flow), bases_(bases), rims_(rims), placed_(placed) {}

  void add(const Statement& statement) {
    statement_ = &statement;
    to_point_ = point_map(statement);
    PlacedStatement& placed = placed_.statements.emplace_back();
    placed.action = statement.action;
    placed.points = simplified(statement.domain.apply(to_point_));
    placed.tag = tag_of_point(statement, placed_.space);

    const Action& action = flow_.actions[statement.action];
    if (action.step < 0) {
      const isl::pw_multi_aff same = statement.domain.space().identity_multi_aff_on_domain();
      placed.reads.push_back({.cells = {add_cell(action.partials, false, same, statement.domain)}});
      placed.writes.push_back({.cells = {add_cell(action.writes[0].item, true, same, statement.domain)}});
      return;
    }
    const ir::Step& step = model_.graph().steps[action.step];
    for (std::size_t read = 0; read < step.reads.size(); ++read) {
      const auto rim = std::ranges::find_if(
          rims_, [&](const Rim& each) { return each.step == action.step && each.read == static_cast<int>(read); });
      placed.reads.push_back(add_read(step.reads[read],
                                      flow_.item_read(model_.graph(), action.step, static_cast<int>(read)),
                                      model_.step(action.step).reads[read], rim == rims_.end() ? nullptr : &*rim));
    }
    for (const ir::Write& write : step.writes) placed.writes.push_back(add_write(write));
  }

 private:
  [[nodiscard]] int variables() const { return statement_->variables(); }

  // The indices of each cell of a small range, in row-major order.
  [[nodiscard]] std::vector<isl::pw_multi_aff> cell_indices(const ir::Reference& reference,
                                                            const std::vector<Index>& extents) const {
    std::vector<isl::pw_multi_aff> cells;
    const Index count = std::reduce(extents.begin(), extents.end(), Index{1}, std::multiplies{});
    for (Index cell = 0; cell < count; ++cell) {
      std::vector<isl::pw_aff> indices;
      Index stride = count;
      auto extent = extents.begin();
      for (const ir::Key& key : reference.keys) {
        isl::pw_aff& index = indices.emplace_back(model_.value(key.first, variables()));
        if (!key.last) continue;
        stride /= *extent;
        index = index.add_constant(cell / stride % *extent++);
      }
      cells.push_back(tuple_of(statement_->domain.space(), indices));
    }
    return cells;
  }

  [[nodiscard]] isl::pw_multi_aff item_at(const ir::Reference& reference, const isl::pw_multi_aff& indices) const {
    return ir::has_border(reference) ? model_.through_borders(reference).pullback(indices) : indices;
  }

  [[nodiscard]] isl::multi_aff to_cell(int item) const {
    return poly::to_multi_aff(model_.space(flow_.items[item].dimensions), bases_[item].cell);
  }

  int add_site(Site site) {
    site.statement = static_cast<int>(placed_.statements.size()) - 1;
    placed_.sites.push_back(std::move(site));
    return static_cast<int>(placed_.sites.size()) - 1;
  }

  std::vector<int> add_cell(int item, bool writes, const isl::pw_multi_aff& indices, const isl::set& instances) {
    std::vector<int> sites;
    const PlacedStatement& placed = placed_.statements.back();
    indices.foreach_piece([&](const isl::set& piece, const isl::multi_aff& form) {
      const isl::set mine = instances.intersect(piece).intersect(statement_->domain);
      if (mine.is_empty()) return;
      const isl::set where = statement_->domain.is_subset(mine) ? placed.points : simplified(mine.apply(to_point_));
      const isl::multi_aff cell = to_cell(item).pullback(form).pullback(placed.tag);
      Site site{.item = item,
                .writes = writes,
                .where = where,
                .cell = cell,
                .relation = cell.as_map().intersect_domain(where)};
      for (int index = 0; index < static_cast<int>(form.size()); ++index)
        site.fixed_indices.emplace_back(form.at(index).pullback(placed.tag));
      sites.push_back(add_site(site));
    });
    return sites;
  }

  std::optional<int> add_range(int item, bool writes, const ir::Reference& reference, const isl::map& access) {
    const isl::map relation =
        access.intersect_domain(statement_->domain).apply_domain(to_point_).apply_range(to_cell(item).as_map());
    if (relation.is_empty()) return std::nullopt;
    Site site{.item = item, .writes = writes, .where = relation.domain(), .relation = relation.coalesce()};
    site.steady = has_steady_ends(reference, variables());
    std::vector<isl::aff> corner;
    for (int index = 0; index < std::ssize(reference.keys); ++index) {
      const ir::Key& key = reference.keys[index];
      std::optional<isl::aff> first = key.border ? std::nullopt : only_piece(model_.value(key.first, variables()));
      if (first) first = corner.emplace_back(first->pullback(placed_.statements.back().tag));
      site.fixed_indices.push_back(key.last ? std::nullopt : first);
      if (key.last) site.ranged_dimension = index;
    }
    if (const auto extents = window_extents(reference)) {
      site.window_cells = std::reduce(extents->begin(), extents->end(), Index{1}, std::multiplies{});
      if (corner.size() == reference.keys.size())
        site.corner = to_cell(item).pullback(poly::tuple_of_forms(placed_.space, corner));
    }
    return add_site(site);
  }

  [[nodiscard]] std::optional<std::vector<Index>> window_extents(const ir::Reference& reference) const {
    return constant_extents(model_, reference, variables(), std::numeric_limits<int>::max());
  }

  [[nodiscard]] loops::Ends ends_of(const ir::Reference& reference) const {
    if (has_steady_ends(reference, variables())) return loops::Ends::steady;
    const auto natural = [&](const ir::Key& key) {
      return !key.last ||
             statement_->domain.is_subset(
                 model_.value(*key.last, variables()).ge_set(model_.value(cnc::Expr::constant(-1), variables())));
    };
    return std::ranges::all_of(reference.keys, natural) ? loops::Ends::natural : loops::Ends::any;
  }

  SiteGroup add_read(const ir::Read& read, int viewed_item, const poly::ReadModel& modelled, const Rim* rim) {
    SiteGroup group{.falls_back = read.fallback.has_value()};
    const ir::Reference& first = read.choices.front().reference;
    const auto extents = small_extents(model_, first, variables());
    const auto present = [&] { return rim != nullptr ? rim->present : simplified(model_.present(first)); };
    if (!extents) {
      const isl::map named = model_.named(first, variables());
      isl::map access = group.falls_back ? named.intersect_range(present()) : named;
      if (ir::has_border(first)) access = access.apply_range(model_.through_borders(first).as_map());
      group.extents = window_extents(first).value_or(std::vector<Index>{});
      group.ends = ends_of(first);
      group.range = add_range(viewed_item, false, first, access);
      if (group.falls_back) {
        const isl::set reached = statement_->domain.apply(named).coalesce();
        if (!reached.is_subset(present())) group.present = poly::to_expr(present().gist(reached));
      }
    } else if (extents->empty() && rim == nullptr) {
      std::vector<int>& sites = group.cells.emplace_back();
      for (std::size_t choice = 0; choice < read.choices.size(); ++choice) {
        const ir::Reference& reference = read.choices[choice].reference;
        std::ranges::copy(add_cell(reference.item, false, item_at(reference, cell_indices(reference, {})[0]),
                                   modelled.choices[choice].domain()),
                          std::back_inserter(sites));
      }
    } else {
      group.extents = *extents;
      const isl::set found = group.falls_back ? present() : isl::set();
      for (const isl::pw_multi_aff& indices : cell_indices(first, *extents)) {
        const isl::set instances = group.falls_back ? found.preimage(indices) : statement_->domain;
        group.cells.push_back(add_cell(first.item, false, item_at(first, indices), instances));
      }
    }
    return group;
  }

  SiteGroup add_write(const ir::Write& write) {
    SiteGroup group;
    const int item = flow_.written_item[write.reference.item];
    const isl::set instances = model_.condition(write.condition, variables());
    // A range that stays where it is, such as the bins of a histogram, is rarely written in full.
    const bool scatters = item != write.reference.item && has_steady_ends(write.reference, variables());
    if (const auto extents =
            constant_extents(model_, write.reference, variables(), scatters ? most_bins_apart : most_cells_apart)) {
      group.extents = *extents;
      for (const isl::pw_multi_aff& indices : cell_indices(write.reference, *extents)) {
        std::vector<int>& sites = group.cells.emplace_back(add_cell(item, true, indices, instances));
        for (const Dataflow::Transpose& copy : flow_.transposes) {
          if (copy.original == item)
            std::ranges::copy(add_cell(copy.item, true, indices, instances), std::back_inserter(sites));
        }
      }
    } else {
      group.ends = ends_of(write.reference);
      group.range = add_range(item, true, write.reference,
                              model_.access(write.reference, variables()).intersect_domain(instances));
    }
    return group;
  }

  const poly::Model& model_;
  const Dataflow& flow_;
  const std::vector<CellBasis>& bases_;
  const std::vector<Rim>& rims_;
  PlacedStage& placed_;
  const Statement* statement_ = nullptr;
  isl::map to_point_;
};

}  // namespace

int PlacedStage::count(cnc::AxisPlan::Kind kind) const {
  return static_cast<int>(std::ranges::count(stage->axes, kind, &cnc::AxisPlan::kind));
}

bool is_wide(const poly::Model& model, const ir::Reference& reference, int variables) {
  return !small_extents(model, reference, variables);
}

isl::map point_map(const Statement& statement) { return tuple_of(statement.domain.space(), statement.axes).as_map(); }

bool is_narrow(const isl::set& set, int dimension) {
  if (set.is_empty()) return true;
  const isl::val most = set.dim_max_val(dimension);
  return most.is_int() && most.sub(set.dim_min_val(dimension)).lt(most_cells_apart);
}

isl::set simplified(const isl::set& set) {
  isl::set merged = set.coalesce();
  if (merged.n_basic_set() <= 1) return merged;
  const isl::set hull = poly::call(isl_set_simple_hull, merged);
  return hull.is_subset(merged) ? hull : merged;
}

PlacedStage place_stage(const poly::Model& model, const Dataflow& flow, const Stage& stage,
                        const std::vector<CellBasis>& bases, const std::vector<Rim>& rims) {
  PlacedStage placed{.stage = &stage, .space = model.space(static_cast<int>(stage.axes.size()))};
  SiteCollector collector(model, flow, bases, rims, placed);
  for (const Statement& statement : stage.statements) collector.add(statement);
  return placed;
}

}  // namespace cncc::passes
