// Runs the passes that turn stages into the plain plan, whose items own their memory.
#include <algorithm>

#include "passes/assembly.hpp"
#include "passes/footprints.hpp"
#include "passes/item_arrays.hpp"
#include "passes/plain_order.hpp"
#include "passes/transposes.hpp"

namespace cncc::passes {
namespace {

// What the whole graph does with one item.
struct Traffic {
  bool written = false;
  bool read = false;
  bool reused = false;  // A stage passes over it many times, so that a copy of it costs little.
};

std::vector<Traffic> traffic_of(const Dataflow& flow, const std::vector<PlacedStage>& stages) {
  std::vector<Traffic> traffic(flow.items.size());
  for (const PlacedStage& placed : stages) {
    for (const Site& site : placed.sites) {
      Traffic& item = traffic[site.item];
      (site.writes ? item.written : item.read) = true;
      for (int axis = 0; axis < placed.axes() && site.cell; ++axis) {
        item.reused = item.reused || (!placed.stage->axes[axis].narrow &&
                                      !poly::ask(isl_multi_aff_involves_dims, *site.cell, isl_dim_in, axis, 1));
      }
    }
  }
  return traffic;
}

class PlainPlanner {
 public:
  PlainPlanner(const poly::Model& model, const Schedule& schedule, std::string_view last_rewrite)
      : model_(model),
        schedule_(schedule),
        flow_(schedule.flow),
        bases_(thin_bases(model, flow_)),
        assembly_(model, schedule, bases_, last_rewrite),
        items_(assembly_.graph().plan.items) {}

  std::shared_ptr<const TiledGraph> run() {
    assembly_.graph().plan.plain = true;
    for (const Stage& stage : schedule_.stages)
      assembly_.within_limits(stage, [&] { stages_.push_back(place_stage(model_, flow_, stage, bases_)); });
    assembly_.within_limits([&] {
      fixed_ = fixed_dimensions(flow_, stages_, bases_);
      traffic_ = traffic_of(flow_, stages_);
      const ItemArrays arrays(model_, flow_, stages_, bases_);
      for (int item = 0; item < std::ssize(items_); ++item) arrays.fold(item, fixed_[item], items_[item]);
      add_rims();
      choose_orders();
      arrays.share(rims_, items_);
    });

    std::vector<bool> has_input(items_.size());
    for (const ir::Array& input : model_.graph().inputs) has_input[flow_.written_item[input.reference.item]] = true;
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      assembly_.within_limits(schedule_.stages[index], [&] {
        Storage storage = plan_array_storage(stages_[index], buffers_[index], flow_, items_);
        add_footprints(stages_[index], buffers_[index], items_, stages_, has_input, storage.buffers);
        assembly_.add_stage(stages_[index], buffers_[index], orders_[index], storage, {});
      });
    }
    return assembly_.finish();
  }

 private:
  // An input that is read once is better read where it lies, with tests, than copied.
  void add_rims() {
    std::vector<bool> wanted;
    for (std::size_t item = 0; item < items_.size(); ++item) {
      const poly::AffineMap& basis = bases_[item].cell;
      wanted.push_back((traffic_[item].written || traffic_[item].reused) &&
                       basis == poly::AffineMap::identity(basis.variables, basis.sizes));
    }
    rims_ = find_rims(model_, flow_, fixed_, wanted);
    std::vector<PlacedStage> stages = with_rims();
    // A read that reaches nothing but a rim was not there when the arrays were folded, and may cross their slices.
    const FixedDimensions still_fixed = fixed_dimensions(flow_, stages, bases_);
    const auto unfixes = [&](const Rim& rim) { return still_fixed[rim.item] != fixed_[rim.item]; };
    stages_ = std::erase_if(rims_, unfixes) > 0 ? with_rims() : std::move(stages);
    for (const Rim& rim : rims_) {
      assembly_.graph().plan.rims.push_back({rim.item, nested_region(rim.cells)});
      assembly_.graph().rim_values.push_back({rim.step, rim.read});
    }
  }

  [[nodiscard]] std::vector<PlacedStage> with_rims() const {
    const auto reads_rim = [&](const PlacedStatement& statement) {
      return std::ranges::count(rims_, flow_.actions[statement.action].step, &Rim::step) > 0;
    };
    std::vector<PlacedStage> stages = stages_;
    for (PlacedStage& placed : stages) {
      if (std::ranges::any_of(placed.statements, reads_rim))
        placed = place_stage(model_, flow_, *placed.stage, bases_, rims_);
    }
    return stages;
  }

  // An item's narrow dimensions become planes of their own where loops walk along its rows often enough to pay for
  // moving it to and from the caller's order.
  void choose_orders() {
    const std::vector<int> rows = row_dimensions(model_, flow_, bases_, fixed_);
    for (cnc::ItemPlan& item : items_) {
      item.unit_dimension = item.dimensions - 1;
      while (item.unit_dimension >= 0 && item.moduli[item.unit_dimension] > 0) --item.unit_dimension;
    }
    for (const PlacedStage& placed : stages_) {
      buffers_.push_back(assign_buffers(placed, static_cast<int>(buffers_.size()), flow_, bases_));
      const LoopOrder& order = orders_.emplace_back(choose_plain_order(placed, buffers_.back(), flow_, rows));
      for (const Site& site : placed.sites) {
        const Traffic& traffic = traffic_[site.item];
        if (((traffic.written && traffic.read) || traffic.reused) && walks_along(placed, site, order, rows[site.item]))
          items_[site.item].unit_dimension = rows[site.item];
      }
    }
    for (const Dataflow::Transpose& copy : flow_.transposes) {
      if (items_[copy.item].moduli[copy.dimension] == 0) items_[copy.item].unit_dimension = copy.dimension;
    }
  }

  const poly::Model& model_;
  const Schedule& schedule_;
  const Dataflow& flow_;
  std::vector<CellBasis> bases_;
  Assembly assembly_;
  std::vector<cnc::ItemPlan>& items_;
  FixedDimensions fixed_;
  std::vector<Traffic> traffic_;
  std::vector<Rim> rims_;
  std::vector<PlacedStage> stages_;  // These three have one entry for each stage.
  std::vector<StageBuffers> buffers_;
  std::vector<LoopOrder> orders_;
};

}  // namespace

std::shared_ptr<const TiledGraph> tile_plainly(const poly::Model& model, const Schedule& schedule,
                                               std::string_view last_rewrite) {
  const Schedule extended = with_transposes(model, schedule);
  return PlainPlanner(model, extended, last_rewrite).run();
}

}  // namespace cncc::passes
