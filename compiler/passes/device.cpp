#include "passes/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "ir/expressions.hpp"
#include "passes/calls.hpp"
#include "passes/channels.hpp"
#include "passes/device_code.hpp"
#include "passes/plane_accesses.hpp"
#include "poly/export.hpp"
#include "poly/lattice.hpp"
#include "poly/pipeline_folding.hpp"

namespace cncc::passes {
namespace {

using cnc::gpu::Plane;

class DeviceKernelBuilder {
 public:
  DeviceKernelBuilder(const poly::Model& model, const PlacedStage& placed, const StageBuffers& buffers,
                      const TiledGraph& tiled)
      : model_(model),
        placed_(placed),
        buffers_(buffers),
        tiled_(tiled),
        flow_(tiled.flow),
        first_tiled_(placed.count(cnc::AxisPlan::Kind::sequential)),
        everywhere_(isl::set::universe(placed.space).intersect_params(model.context())) {}

  DeviceKernel run() {
    kernel_.obstacle = find_obstacle();
    if (!kernel_.obstacle.empty()) return kernel_;
    plan_folds();
    const std::optional<isl::set> core = sweep_.folds_all ? find_core() : std::nullopt;
    if (core) kernel_.core = membership(*core, everywhere_);
    for (const PlacedStatement& placed : placed_.statements) {
      kernel_.statements.push_back(statement(placed, everywhere_));
      const bool in_core = core && !core->intersect(placed.points).is_empty();
      kernel_.core_statements.push_back(in_core ? std::optional(statement(placed, *core)) : std::nullopt);
    }
    return kernel_;
  }

 private:
  [[nodiscard]] int statement_of(int site) const { return placed_.sites[site].statement; }

  [[nodiscard]] bool is_folded(int buffer) const {
    return std::count(sweep_.folded.begin(), sweep_.folded.begin() + sweep_.folds, buffer) > 0;
  }

  std::string find_obstacle() {
    const int tiled = placed_.count(cnc::AxisPlan::Kind::tiled);
    for (const Site& site : placed_.sites) {
      if (site.writes && !site.cell)
        return fmt::format("a step writes a large range of [{}]",
                           model_.graph().items[flow_.items[site.item].declared].name);
    }
    if (placed_.count(cnc::AxisPlan::Kind::whole) > 0) return "its tiles have loops that cannot be cut";
    if (tiled > cnc::gpu::max_plane_axes + 1) return "it has too many tiled axes";
    if (!choose_wave(tiled)) return "its steps run one after another";
    kernel_.sums = plan_sums(model_.graph(), placed_, buffers_, tiled_);
    return kernel_.sums.obstacle.empty() ? add_code() : kernel_.sums.obstacle;
  }

  // Returns what in it cannot be compiled for a GPU, if anything.
  std::string add_code() {
    DeviceCode code(model_.graph());
    for (const PlacedStatement& statement : placed_.statements) {
      const int step = flow_.actions[statement.action].step;
      if (step < 0) continue;
      if (const std::optional<std::string> obstacle = code.add_step(step)) return *obstacle;
      kernel_.steps.push_back(step);
    }
    for (const BufferShape& buffer : buffers_.buffers) {
      const FlowItem& item = flow_.items[buffer.item];
      if (item.reduction == ir::Reduction::none) continue;
      if (const std::optional<std::string> obstacle = code.add_item(item.declared)) return *obstacle;
      kernel_.reduced.push_back(item.declared);
    }
    return {};
  }

  // Whether waves in order, and statements in order within each, put every write before its reads.
  [[nodiscard]] bool orders_flows(unsigned wave) const {
    return std::ranges::all_of(buffers_.flows, [&](const InnerFlow& flow) {
      const isl::space space = flow.distances.space();
      isl::aff gain = space.zero_aff_on_domain();
      for (int axis = first_tiled_; axis < placed_.axes(); ++axis) {
        if ((wave >> (axis - first_tiled_) & 1U) != 0) gain = gain.add(poly::coordinate_form(space, axis));
      }
      const int needed = statement_of(flow.write) < statement_of(flow.read) ? 0 : 1;
      return flow.distances.is_subset(gain.ge_set(space.zero_aff_on_domain().add_constant(needed)));
    });
  }

  // The fewest axes, and the outermost of those, since threads do best along the last.
  bool choose_wave(int tiled) {
    std::vector<unsigned> waves(std::size_t{1} << tiled);
    std::iota(waves.begin(), waves.end(), 0U);
    std::ranges::stable_sort(waves, {}, [](unsigned wave) { return std::popcount(wave); });
    const auto wave = std::ranges::find_if(
        waves, [&](unsigned axes) { return (axes != 0 || tiled <= cnc::gpu::max_plane_axes) && orders_flows(axes); });
    if (wave == waves.end()) return false;

    sweep_.statements = static_cast<int>(placed_.statements.size());
    sweep_.follower = *wave == 0 ? -1 : first_tiled_ + std::countr_zero(*wave);
    for (int axis = first_tiled_; axis < placed_.axes(); ++axis) {
      if (axis == sweep_.follower) continue;
      sweep_.axes[sweep_.rank] = axis;
      sweep_.skew[sweep_.rank++] = static_cast<int>(*wave >> (axis - first_tiled_) & 1U);
    }
    return sweep_.rank > 0;
  }

  [[nodiscard]] int waves_behind(const std::vector<Index>& distance) const {
    Index waves = distance[sweep_.follower];
    for (int axis = 0; axis < sweep_.rank; ++axis) waves += sweep_.skew[axis] * distance[sweep_.axes[axis]];
    return static_cast<int>(waves);
  }

  // The sweep as loops: a launch for each statement of each wave, whose threads are not ordered.
  [[nodiscard]] LoopOrder launch_order() const {
    LoopOrder order{.loops = {sweep_.follower},
                    .wave = std::vector<Index>(placed_.axes()),
                    .statements = std::vector<int>(placed_.statements.size())};
    std::iota(order.statements.begin(), order.statements.end(), 0);
    order.wave[sweep_.follower] = 1;
    for (int axis = 0; axis < sweep_.rank; ++axis) {
      order.loops.push_back(sweep_.axes[axis]);
      order.wave[sweep_.axes[axis]] = sweep_.skew[axis];
    }
    return order;
  }

  void add_fold(int buffer) {
    const BufferShape& shape = buffers_.buffers[buffer];
    const poly::PlaneProblem problem = plane_problem(placed_, shape, launch_order(), /*rows_descend=*/false);
    const poly::PlaneFold found = poly::fold_planes(placed_.space.ctx(), problem);
    int reach = 0;
    for (const poly::PlaneRead& read : problem.reads) reach = std::max(reach, static_cast<int>(read.distance.front()));

    const int fold = sweep_.folds++;
    sweep_.folded[fold] = buffer;
    sweep_.planes[fold] = reach + 1;
    sweep_.in_place[fold] = found.planes == reach && all_zero(found.shift);
    sweep_.reach = std::max(sweep_.reach, reach);
    const std::vector<Index> halo = halo_of(placed_, shape);
    for (int axis = 0; axis < placed_.axes(); ++axis)
      sweep_.halo[axis] = std::max(sweep_.halo[axis], static_cast<int>(halo[axis]));
  }

  // Blocks can ignore each other only if all that a tile reads back lies a short, constant way behind.
  void plan_folds() {
    kernel_.lags.resize(placed_.statements.size());
    if (sweep_.follower < 0) return;
    sweep_.folds_all = !buffers_.flows.empty();
    for (const InnerFlow& flow : buffers_.flows) {
      const int buffer = buffers_.buffer_of[flow.read];
      const BufferShape& shape = buffers_.buffers[buffer];
      if (is_folded(buffer)) continue;
      if (!shape.feeders.empty() || obstacle_to_streaming(placed_, shape) || sweep_.folds == cnc::gpu::max_folds) {
        sweep_.folds_all = false;
      } else {
        add_fold(buffer);
      }
    }
    for (int axis = 0; sweep_.folds_all && axis < sweep_.rank; ++axis) plan_overlap(axis);
  }

  // In wave k of a pass, a statement starts at position k * creep + lag. No read may fall before its writer's start.
  void plan_overlap(int axis) {
    std::vector<InnerFlow> flows = buffers_.flows;
    std::ranges::sort(flows, {}, [&](const InnerFlow& flow) { return statement_of(flow.read); });
    for (const bool level : {true, false}) {
      for (const InnerFlow& flow : flows) {
        const std::vector<Index> distance = distance_behind(placed_.sites[flow.read]).value();
        const int waves = waves_behind(distance);
        if (level != (waves == 0)) continue;
        const auto start = static_cast<int>(kernel_.lags[statement_of(flow.write)][axis] + distance[sweep_.axes[axis]]);
        int& lag = kernel_.lags[statement_of(flow.read)][axis];
        if (level) {
          lag = std::max(lag, start);
        } else {
          sweep_.creep[axis] = std::max(sweep_.creep[axis], static_cast<int>(cnc::ceil_div(start - lag, waves)));
        }
        sweep_.lag[axis] = std::max(sweep_.lag[axis], lag);
      }
    }
  }

  // Whether, at some sizes, the set is wider than a border along every tiled axis.
  [[nodiscard]] bool thick(const isl::set& points) const {
    constexpr int border = 32;
    const isl::multi_aff same = placed_.space.identity_multi_aff_on_domain();
    isl::set deep = points;
    for (int axis = first_tiled_; axis < placed_.axes(); ++axis)
      deep = deep.intersect(points.preimage(same.set_at(axis, same.at(axis).add_constant(border))));
    return !deep.is_empty();
  }

  bool narrow(isl::set& core, const isl::set& to) const {
    for (const isl::basic_set& piece : poly::convex_pieces(to)) {
      if (poly::has_quotients(piece) || !thick(core.intersect(piece))) continue;
      core = core.intersect(piece);
      return true;
    }
    return false;
  }

  [[nodiscard]] std::optional<isl::set> find_core() const {
    isl::set core = everywhere_;
    if (!narrow(core, placed_.statements[placed_.stage->dominant].points)) return std::nullopt;
    for (const PlacedStatement& statement : placed_.statements) narrow(core, statement.points);
    for (const Site& site : placed_.sites) narrow(core, site.where);
    return core;
  }

  [[nodiscard]] loops::Place place(const Site& site, int buffer) const {
    const bool folded = is_folded(buffer);
    const std::vector<Index> distance = folded ? distance_behind(site).value() : std::vector<Index>{};
    loops::Place place{.holder = buffer};
    for (int axis = 0; axis < static_cast<int>(site.cell->size()); ++axis) {
      place.indices.push_back(folded ? ir::add(ir::variable(axis), Expr::constant(-distance[axis]))
                                     : poly::to_expr(site.cell->at(axis)));
    }
    return place;
  }

  [[nodiscard]] DeviceStatement statement(const PlacedStatement& placed, const isl::set& known) const {
    const CallBuilder builder{
        model_.graph(), flow_, placed_, buffers_, [&](const Site& site, int buffer) { return place(site, buffer); },
        std::identity{}};
    DeviceStatement statement{membership(placed.points, known), builder.build(placed, placed.points.intersect(known))};
    loops::Place own{.holder = static_cast<int>(buffers_.buffers.size())};
    for (int axis = 0; axis < placed_.axes(); ++axis) own.indices.push_back(ir::variable(axis));
    for (const Term& term : kernel_.sums.terms) {
      if (term.action == placed.action) statement.call.writes[term.write].cells[term.cell] = {{Expr::always(), own}};
      ++own.holder;
    }
    return statement;
  }

  const poly::Model& model_;
  const PlacedStage& placed_;
  const StageBuffers& buffers_;
  const TiledGraph& tiled_;
  const Dataflow& flow_;
  int first_tiled_;
  isl::set everywhere_;  // All points, at the sizes that the graph allows.
  DeviceKernel kernel_;
  cnc::gpu::Sweep& sweep_ = kernel_.sweep;
};

// The host counts a tile's steps, as it does for a coarse step, so that the kernel need not.
cnc::Region counted_instances(const ir::Graph& graph, const Dataflow& flow, const PlacedStage& placed) {
  cnc::Region instances;
  for (const PlacedStatement& statement : placed.statements) {
    if (const int step = flow.actions[statement.action].step; step < 0 || graph.steps[step].is_port) continue;
    const isl::set apart = poly::call(isl_set_make_disjoint, poly::call(isl_set_compute_divs, statement.points));
    std::ranges::move(nested_region(apart), std::back_inserter(instances));
  }
  return instances;
}

}  // namespace

DeviceGraph tile_for_device(const poly::Model& model, const Schedule& schedule) {
  using enum poly::Phase;
  const isl::ctx context = model.context().ctx();
  DeviceGraph device{.copies = {.loaded = poly::fold_pipeline(context, load, compute),
                                .scratch = poly::fold_pipeline(context, compute, compute),
                                .stored = poly::fold_pipeline(context, compute, store),
                                .updated = poly::fold_pipeline(context, load, store)}};
  device.tiled = tile(model, schedule, [&](const PlacedStage& placed, const StageBuffers& buffers, TiledGraph& tiled) {
    cnc::CoarseStagePlan& coarse = tiled.plan.stages.back().coarse;
    if (!coarse.steps.empty()) {
      device.kernels.push_back({.obstacle = "none of its coarse steps is `on gpu`"});
      return;
    }
    device.kernels.push_back(DeviceKernelBuilder(model, placed, buffers, tiled).run());
    if (device.kernels.back().obstacle.empty()) coarse.instances = counted_instances(model.graph(), tiled.flow, placed);
  });
  return device;
}

}  // namespace cncc::passes
