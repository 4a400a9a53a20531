#include "passes/sites.hpp"

#include <algorithm>
#include <numeric>

#include "poly/export.hpp"

namespace cncc::passes {
namespace {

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

// The extents of a reference's ranges, if they are constant and have few cells in all.
std::optional<std::vector<Index>> small_extents(const poly::Model& model, const ir::Reference& reference,
                                                int variables) {
  std::vector<Index> extents;
  Index cells = 1;
  for (const ir::Key& key : reference.keys) {
    if (!key.last) continue;
    const auto row = poly::to_row(model.value(*key.last, variables).sub(model.value(key.first, variables)));
    if (!row || std::any_of(row->begin(), row->end() - 1, [](Index factor) { return factor != 0; })) return {};
    if (row->back() < 0 || row->back() >= most_cells_apart / cells) return {};
    cells *= extents.emplace_back(row->back() + 1);
  }
  return extents;
}

// A coarse step's blocks are boxes of indices, and must be boxes of cells too.
bool suits_coarse_steps(const ir::Graph& graph, int item, const poly::AffineMap& layout) {
  const auto names_item = [&](const ir::CoarseStep::Block& block) {
    return (block.source && block.source->item == item) || (block.target && block.target->item == item);
  };
  const auto uses_item = [&](const ir::CoarseStep& coarse) { return std::ranges::any_of(coarse.blocks, names_item); };
  const auto same_variables = [&](const poly::AffineRow& a, const poly::AffineRow& b) {
    return std::equal(a.begin(), a.begin() + layout.variables, b.begin());
  };
  return std::ranges::none_of(graph.coarse_steps, uses_item) ||
         std::ranges::equal(layout.rows, poly::AffineMap::identity(layout.variables, layout.sizes).rows,
                            same_variables);
}

class SiteCollector {
 public:
  SiteCollector(const poly::Model& model, const Dataflow& flow, const std::vector<Layout>& layouts, PlacedStage& placed)
      : model_(model), flow_(flow), layouts_(layouts), placed_(placed) {}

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
      placed.reads.push_back(add_read(step.reads[read], model_.step(action.step).reads[read]));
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

  [[nodiscard]] isl::multi_aff to_cell(int item) const {
    return poly::to_multi_aff(model_.space(flow_.items[item].dimensions), layouts_[item].cell);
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
      sites.push_back(add_site({.item = item,
                                .writes = writes,
                                .where = where,
                                .cell = cell,
                                .relation = cell.as_map().intersect_domain(where)}));
    });
    return sites;
  }

  std::optional<int> add_range(int item, bool writes, const ir::Reference& reference, const isl::map& access) {
    const isl::map relation =
        access.intersect_domain(statement_->domain).apply_domain(to_point_).apply_range(to_cell(item).as_map());
    if (relation.is_empty()) return std::nullopt;
    Site site{.item = item, .writes = writes, .where = relation.domain(), .relation = relation.coalesce()};
    for (int index = 0; index < std::ssize(reference.keys); ++index) {
      if (reference.keys[index].last) site.ranged_dimension = index;
    }
    return add_site(site);
  }

  SiteGroup add_read(const ir::Read& read, const poly::ReadModel& modelled) {
    SiteGroup group{.falls_back = read.fallback.has_value()};
    const ir::Reference& first = read.choices.front().reference;
    const auto extents = small_extents(model_, first, variables());
    if (!extents) {
      const isl::map access = model_.access(first, variables());
      group.range = add_range(first.item, false, first, group.falls_back ? modelled.choices[0] : access);
      if (group.falls_back) {
        const isl::set reached = statement_->domain.apply(access).coalesce();
        group.present = poly::to_expr(simplified(model_.produced(first.item)).gist(reached));
      }
    } else if (extents->empty()) {
      std::vector<int>& sites = group.cells.emplace_back();
      for (std::size_t choice = 0; choice < read.choices.size(); ++choice) {
        const ir::Reference& reference = read.choices[choice].reference;
        std::ranges::copy(
            add_cell(reference.item, false, cell_indices(reference, {})[0], modelled.choices[choice].domain()),
            std::back_inserter(sites));
      }
    } else {
      group.extents = *extents;
      const isl::set produced = group.falls_back ? simplified(model_.produced(first.item)) : isl::set();
      for (const isl::pw_multi_aff& indices : cell_indices(first, *extents)) {
        group.cells.push_back(
            add_cell(first.item, false, indices, group.falls_back ? produced.preimage(indices) : statement_->domain));
      }
    }
    return group;
  }

  SiteGroup add_write(const ir::Write& write) {
    SiteGroup group;
    const int item = flow_.written_item[write.reference.item];
    const isl::set instances = model_.condition(write.condition, variables());
    if (const auto extents = small_extents(model_, write.reference, variables())) {
      group.extents = *extents;
      for (const isl::pw_multi_aff& indices : cell_indices(write.reference, *extents)) {
        group.cells.push_back(add_cell(item, true, indices, instances));
      }
    } else {
      group.range = add_range(item, true, write.reference,
                              model_.access(write.reference, variables()).intersect_domain(instances));
    }
    return group;
  }

  const poly::Model& model_;
  const Dataflow& flow_;
  const std::vector<Layout>& layouts_;
  PlacedStage& placed_;
  const Statement* statement_ = nullptr;
  isl::map to_point_;
};

}  // namespace

int PlacedStage::count(cnc::AxisPlan::Kind kind) const {
  return static_cast<int>(std::ranges::count(stage->axes, kind, &cnc::AxisPlan::kind));
}

isl::map point_map(const Statement& statement) { return tuple_of(statement.domain.space(), statement.axes).as_map(); }

isl::set simplified(const isl::set& set) {
  isl::set merged = set.coalesce();
  if (merged.n_basic_set() <= 1) return merged;
  const isl::set hull = poly::call(isl_set_simple_hull, merged);
  return hull.is_subset(merged) ? hull : merged;
}

std::vector<Layout> choose_layouts(const poly::Model& model, const Schedule& schedule) {
  const int sizes = static_cast<int>(model.graph().sizes.size());
  std::vector<Layout> layouts;
  layouts.reserve(schedule.flow.items.size());
  for (const FlowItem& item : schedule.flow.items)
    layouts.push_back({poly::AffineMap::identity(item.dimensions, sizes)});

  // A stage whose tiles wait for each other has the most to gain.
  std::vector<std::pair<std::ptrdiff_t, bool>> best(layouts.size(), {-1, false});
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
        layouts[write.item] = {to_point.after(*to_tag), index};
      }
    }
  }
  return layouts;
}

PlacedStage place_stage(const poly::Model& model, const Dataflow& flow, const Stage& stage,
                        const std::vector<Layout>& layouts) {
  PlacedStage placed{.stage = &stage, .space = model.space(static_cast<int>(stage.axes.size()))};
  SiteCollector collector(model, flow, layouts, placed);
  for (const Statement& statement : stage.statements) collector.add(statement);
  return placed;
}

}  // namespace cncc::passes
