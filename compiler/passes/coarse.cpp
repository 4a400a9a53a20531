#include "passes/coarse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/expressions.hpp"
#include "passes/channels.hpp"
#include "poly/export.hpp"
#include "poly/lattice.hpp"
#include "poly/watchdog.hpp"
#include "poly/witness.hpp"

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;
using Block = ir::CoarseStep::Block;

constexpr unsigned long proof_operations = 20'000'000;

// The coarse steps of one stage. A tile is its bounds: any box, since tile sizes are only known at run time.
class CoarseTiles {
 public:
  CoarseTiles(const poly::Model& model, const Dataflow& flow, const Stage& stage)
      : model_(model), graph_(model.graph()), flow_(flow), stage_(stage) {
    for (int index = 0; index < std::ssize(graph_.coarse_steps); ++index) {
      if (graph_.coarse_steps[index].step == step_of(stage.statements[stage.dominant])) declared_.push_back(index);
    }
    if (declared_.empty()) return;
    find_axes();
    find_tiles();
  }

  void prove() const {
    for (std::size_t index = 0; index < declared_.size(); ++index) {
      const ir::CoarseStep& coarse = graph_.coarse_steps[declared_[index]];
      for (const Block& block : coarse.blocks) prove_same_shape(block, tiles_[index]);
      for (int item = 0; item < std::ssize(graph_.items); ++item) prove_covers(coarse, tiles_[index], item);
    }
  }

  [[nodiscard]] cnc::CoarseStagePlan plan(const PlacedStage& placed, const std::vector<CellBasis>& bases) const {
    if (declared_.empty()) return {};
    cnc::CoarseStagePlan plan{.tag = tag_.rows,
                              .bounding_box = nested_region(box_.preimage(poly::to_multi_aff(placed.space, tag_))),
                              .size_leaders = size_leaders()};
    for (const PlacedStatement& statement : placed.statements) {
      if (graph_.steps[flow_.actions[statement.action].step].is_port) continue;
      const isl::set apart = poly::call(isl_set_make_disjoint, poly::call(isl_set_compute_divs, statement.points));
      std::ranges::move(nested_region(apart), std::back_inserter(plan.instances));
    }
    for (std::size_t index = 0; index < declared_.size(); ++index) {
      const ir::CoarseStep& coarse = graph_.coarse_steps[declared_[index]];
      cnc::CoarsePlan& step =
          plan.steps.emplace_back(cnc::CoarsePlan{declared_[index], coarse.on_gpu, coarse.condition, {}});
      for (const Block& block : coarse.blocks) step.blocks.push_back(block_plan(block, tiles_[index], bases));
    }
    return plan;
  }

 private:
  [[nodiscard]] int step_of(const Statement& statement) const { return flow_.actions[statement.action].step; }
  [[nodiscard]] const ir::CoarseStep& first() const { return graph_.coarse_steps[declared_.front()]; }
  [[nodiscard]] int bounds() const { return static_cast<int>(first().bounds.size()); }

  [[nodiscard]] static ScheduleError mismatch(SourceRange range, std::string message, std::string help) {
    return {ScheduleError::Kind::coarse_mismatch, range, std::move(message), std::move(help)};
  }

  void find_axes() {
    const std::string& name = graph_.steps[first().step].name;
    if (std::ranges::any_of(stage_.statements, [&](const Statement& each) { return step_of(each) < 0; })) {
      throw mismatch(first().range, fmt::format("the tiles of ({}) both write and read a reduction", name),
                     "give the step that reads it a `tile` line of its own");
    }
    const poly::AffineMap axes = stage_.statements[stage_.dominant].affine_axes();
    const auto inverse = axes.rows.size() == stage_.axes.size() ? axes.inverse() : std::nullopt;
    const auto follows_one_axis = [&](const poly::AffineRow& row) {
      return std::count(row.begin(), row.begin() + axes.variables, 0) == axes.variables - 1;
    };
    if (!inverse || !std::ranges::all_of(inverse->rows, follows_one_axis)) {
      throw mismatch(first().range,
                     fmt::format("the tag variables of ({}) do not order all the steps of its tiles", name),
                     "name the step of this stage that has the most tag variables");
    }
    tag_ = *inverse;
  }

  [[nodiscard]] int axis_of(int variable) const {
    const poly::AffineRow& row = tag_.rows[variable];
    return static_cast<int>(std::ranges::find_if(row, [](Index factor) { return factor != 0; }) - row.begin());
  }

  // Bounds -> the tags, of the named step, that lie between them.
  [[nodiscard]] isl::map between_bounds() const {
    ir::Reference spans;
    for (int variable = 0; variable < bounds(); variable += 2) {
      spans.keys.push_back({ir::variable(variable), ir::subtract(ir::variable(variable + 1), ir::Expr::constant(1))});
    }
    return model_.access(spans, bounds());
  }

  void find_tiles() {
    const isl::space tags = model_.space(tag_.variables);
    isl::set points = isl::set::empty(tags);
    isl::map between = between_bounds();
    for (const Statement& statement : stage_.statements) {
      const isl::map position =
          point_map(statement).intersect_domain(statement.domain).apply_range(poly::to_multi_aff(tags, tag_).as_map());
      points = points.unite(position.range());
      instances_.push_back(between.apply_range(position.reverse()));
    }
    box_ = isl::set::universe(tags).intersect_params(model_.context());
    for (int variable = 0; variable < tag_.variables; ++variable) {
      const isl::pw_aff value = poly::coordinate_form(tags, variable);
      box_ = box_.intersect(points.apply(poly::call(isl_pw_aff_le_map, value, value)).coalesce());
      box_ = box_.intersect(points.apply(poly::call(isl_pw_aff_ge_map, value, value)).coalesce()).coalesce();
    }

    isl::set left = isl::set::empty(model_.space(bounds()));
    for (const isl::map& instances : instances_) left = left.unite(instances.domain());
    left = left.subtract(between.intersect_range(box_.complement()).domain());
    for (int variable = 0; variable < tag_.variables; ++variable) {
      if (stage_.axes[axis_of(variable)].kind != Kind::sequential) continue;
      const ir::Expr next = ir::add(ir::variable(2 * variable), ir::Expr::constant(1));
      left = left.intersect(model_.condition(ir::equal(next, ir::variable(2 * variable + 1)), bounds()));
    }
    left = left.coalesce();
    for (const int index : declared_) {
      const isl::set condition = model_.condition(graph_.coarse_steps[index].condition, bounds());
      tiles_.push_back(left.intersect(condition).coalesce());
      // A step for the GPU may not be chosen, and so hides no tile from those after it.
      if (!graph_.coarse_steps[index].on_gpu) left = left.subtract(condition).coalesce();
    }
  }

  // The bounds at the front of `values`, as `i0..<i1 = 0..<2, ...`.
  [[nodiscard]] std::string take_tile(std::span<const isl::val>& values) const {
    std::vector<std::string> spans;
    for (int bound = 0; bound < bounds(); bound += 2) {
      spans.push_back(fmt::format("{}..<{}", poly::to_index(values[bound]), poly::to_index(values[bound + 1])));
    }
    values = values.subspan(bounds());
    return fmt::format("({} : {})", graph_.steps[first().step].name, fmt::join(spans, ", "));
  }

  void prove_same_shape(const Block& block, const isl::set& tiles) const {
    if (!block.source || !block.target) return;
    auto other = block.target->keys.begin();
    for (const ir::Key& key : block.source->keys) {
      if (!key.last) continue;
      while (!other->last) ++other;
      const isl::set faults =
          tiles.subtract(model_.condition(ir::equal(ir::length(key), ir::length(*other++)), bounds()));
      if (faults.is_empty()) continue;
      const poly::Witness witness = poly::smallest(faults);
      std::span<const isl::val> values = witness.point;
      throw mismatch(block.source->range,
                     fmt::format("'{}' and the block that it starts from differ in shape for the tile {}{}", block.name,
                                 take_tile(values), poly::when(graph_, witness.sizes)),
                     "give their ranges the same lengths, in the same order");
    }
  }

  // Instance -> the items of that collection that it reads.
  [[nodiscard]] isl::map reads_of(int step, int item) const {
    isl::map reads = no_access(model_.step(step).domain, item);
    for (std::size_t read = 0; read < graph_.steps[step].reads.size(); ++read) {
      const std::vector<ir::Choice>& choices = graph_.steps[step].reads[read].choices;
      for (std::size_t choice = 0; choice < choices.size(); ++choice) {
        if (choices[choice].reference.item == item) reads = reads.unite(model_.step(step).reads[read].choices[choice]);
      }
    }
    return reads;
  }

  [[nodiscard]] isl::map no_access(const isl::set& domain, int item) const {
    return isl::map::empty(domain.space().add_unnamed_tuple(graph_.items[item].dimensions));
  }

  // Tile -> the items that its steps write.
  [[nodiscard]] isl::map made(const isl::set& tiles, int item) const {
    isl::map made = no_access(tiles, item);
    for (std::size_t index = 0; index < instances_.size(); ++index) {
      const int step = step_of(stage_.statements[index]);
      for (std::size_t write = 0; write < graph_.steps[step].writes.size(); ++write) {
        if (graph_.steps[step].writes[write].reference.item != item) continue;
        made = made.unite(instances_[index].intersect_domain(tiles).apply_range(model_.step(step).writes[write]));
      }
    }
    return made;
  }

  // Of the items in `made`, those that an output or a step in another tile needs.
  [[nodiscard]] isl::map leaving(const isl::map& made, int item) const {
    if (made.is_empty()) return made;
    isl::map leaves = no_access(made.domain(), item);
    for (const ir::Array& output : graph_.outputs) {
      if (output.reference.item == item) leaves = leaves.unite(made.intersect_range(model_.cells(output)));
    }
    for (int step = 0; step < std::ssize(graph_.steps); ++step) {
      const isl::map reads = reads_of(step, item);
      isl::map outside = made.apply_range(reads.reverse());
      for (std::size_t index = 0; index < instances_.size(); ++index) {
        if (step_of(stage_.statements[index]) == step) outside = outside.subtract(instances_[index]);
      }
      leaves = leaves.unite(outside.apply_range(reads).intersect(made));
    }
    return leaves;
  }

  void prove_covers(const ir::CoarseStep& coarse, const isl::set& tiles, int item) const {
    const isl::map made = this->made(tiles, item);
    isl::map taken = no_access(tiles, item);
    for (std::size_t index = 0; index < instances_.size(); ++index) {
      taken = taken.unite(
          instances_[index].intersect_domain(tiles).apply_range(reads_of(step_of(stage_.statements[index]), item)));
    }
    const auto require = [&](isl::map needed, std::optional<ir::Reference> Block::* side, std::string_view fault,
                             std::string help) {
      for (const Block& block : coarse.blocks) {
        const std::optional<ir::Reference>& reference = block.*side;
        if (reference && reference->item == item) needed = needed.subtract(model_.access(*reference, bounds()));
      }
      if (needed.is_empty()) return;
      const poly::Witness witness = poly::smallest(needed.wrap().flatten());
      std::span<const isl::val> values = witness.point;
      const std::string tile = take_tile(values);
      throw mismatch(coarse.range,
                     fmt::format(fmt::runtime("the tile {} " + std::string(fault) + "{}"), tile,
                                 poly::take_item(graph_.items[item], values), poly::when(graph_, witness.sizes)),
                     std::move(help));
    };
    require(taken.subtract(made), &Block::source, "needs {}, which this coarse step does not read",
            "widen a read or a `from` block, or leave such tiles to the fine steps with `where`");
    require(leaving(made, item), &Block::target, "hands on {}, which this coarse step does not write",
            "widen a write, or leave such tiles to the fine steps with `where`");
  }

  [[nodiscard]] std::vector<int> size_leaders() const {
    const auto sequential = static_cast<int>(std::ranges::count(stage_.axes, Kind::sequential, &cnc::AxisPlan::kind));
    std::vector<int> leaders(stage_.axes.size() - sequential);
    std::iota(leaders.begin(), leaders.end(), 0);
    for (int a = 0; a < tag_.variables; ++a) {
      for (int b = 0; b < a; ++b) {
        if (std::min(axis_of(a), axis_of(b)) < sequential || !equated(a, b)) continue;
        const auto [kept, joined] = std::minmax({leaders[axis_of(a) - sequential], leaders[axis_of(b) - sequential]});
        std::ranges::replace(leaders, joined, kept);
      }
    }
    return leaders;
  }

  [[nodiscard]] bool equated(int a, int b) const {
    return std::ranges::any_of(declared_, [&](int index) {
      const isl::set condition = model_.condition(graph_.coarse_steps[index].condition, bounds());
      return std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int ends) {
        const ir::Expr same = ir::equal(ir::variable(2 * a + ends / 2), ir::variable(2 * b + ends % 2));
        return condition.is_subset(model_.condition(same, bounds()));
      });
    });
  }

  // The bases of these items only shift their indices.
  [[nodiscard]] static cnc::CoarsePlan::Cells cells_plan(const ir::Reference& reference, int item,
                                                         const CellBasis& layout) {
    cnc::CoarsePlan::Cells cells{.item = item};
    for (int index = 0; index < std::ssize(reference.keys); ++index) {
      const ir::Key& key = reference.keys[index];
      poly::AffineRow shift = layout.cell.rows[index];
      shift[index] = 0;
      const ir::Expr offset = poly::to_expr(shift, layout.cell.variables);
      cells.first.push_back(ir::add(key.first, offset));
      cells.last.push_back(ir::add(key.last.value_or(key.first), offset));
      if (key.last) cells.ranged.push_back(index);
    }
    return cells;
  }

  [[nodiscard]] cnc::CoarsePlan::Block block_plan(const Block& block, const isl::set& tiles,
                                                  const std::vector<CellBasis>& bases) const {
    cnc::CoarsePlan::Block plan;
    if (block.target) {
      const int item = flow_.written_item[block.target->item];
      plan.target = cells_plan(*block.target, item, bases[item]);
    }
    if (!block.source) return plan;
    const int item = block.source->item;
    plan.source = cells_plan(*block.source, item, bases[item]);
    if (block.fallback) {
      const isl::set missing = tiles.apply(model_.access(*block.source, bounds())).subtract(model_.produced(item));
      plan.missing =
          nested_region(missing.apply(poly::to_multi_aff(missing.space(), bases[item].cell).as_map()).coalesce());
    }
    return plan;
  }

  const poly::Model& model_;
  const ir::Graph& graph_;
  const Dataflow& flow_;
  const Stage& stage_;
  std::vector<int> declared_;
  poly::AffineMap tag_;              // Point -> the named step's variables.
  isl::set box_;                     // Around the stage's points, as such tags.
  std::vector<isl::map> instances_;  // For each statement: bounds -> its instances between them.
  std::vector<isl::set> tiles_;      // For each coarse step: the bounds that it may get.
};

}  // namespace

void prove_coarse_steps(const poly::Model& model, const Schedule& schedule) {
  if (model.graph().coarse_steps.empty()) return;
  for (const Stage& stage : schedule.stages) {
    try {
      const poly::Budget budget(model.context().ctx(), proof_operations);
      const poly::Watchdog watchdog(model.context().ctx());
      CoarseTiles(model, schedule.flow, stage).prove();
    } catch (const isl::exception&) {
      const Action& action = schedule.flow.actions[stage.statements[stage.dominant].action];
      throw ScheduleError{ScheduleError::Kind::too_complex, action.range,
                          fmt::format("isl spent its budget on the coarse steps of ({})", action.name),
                          "simplify their conditions and ranges"};
    }
  }
}

cnc::CoarseStagePlan plan_coarse_steps(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed,
                                       const std::vector<CellBasis>& bases) {
  return CoarseTiles(model, flow, *placed.stage).plan(placed, bases);
}

}  // namespace cncc::passes
