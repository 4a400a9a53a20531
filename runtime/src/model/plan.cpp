#include "model/plan.hpp"

#include <algorithm>

#include "model/expression_json.hpp"

namespace cnc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Polytope, variables, equalities, inequalities)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ItemPlan, name, type, dimensions, indices, reducer, order_matters, array, moduli,
                                   pins, unit_dimension)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AxisPlan, name, kind, carries, reversed, narrow, forms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reach, axis, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BufferPlan, item, writes, reads, aligned, planes, halo, drift, shift,
                                                unit_dimension, unit_stride, overwrites, overwrite_shift, slice, reach,
                                                exclusive, alone, scatters, gathers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlacePlan, kind, run)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoarsePlan::Cells, item, first, last, ranged)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoarsePlan::Block, source, missing, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoarsePlan, declared, on_gpu, condition, blocks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoarseStagePlan, steps, tag, bounding_box, instances, size_leaders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StagePlan, steps, path, axes, domain, buffers, loops, wave, vectorised,
                                   register_blocked, grouped, strided, accesses, walks, directed, default_sizes, places,
                                   notes, coarse)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChannelPlan::Flow, write, read, shift)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChannelPlan, from_stage, from_buffer, to_stage, to_buffer, flows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayPlan::User, stage, buffer, accesses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayPlan, item, cells, users)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FillPlan, output, input, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RimPlan, item, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, plain, items, stages, channels, inputs, outputs, fills, rims)

int count_axes(const StagePlan& stage, AxisPlan::Kind kind) {
  return static_cast<int>(std::ranges::count(stage.axes, kind, &AxisPlan::kind));
}

bool combines_only(const StagePlan& stage) {
  return std::ranges::all_of(stage.steps, [](const std::string& step) { return step.starts_with('['); });
}

std::string to_json_text(const Plan& plan) { return nlohmann::json(plan).dump(-1, ' ', /*ensure_ascii=*/true); }

Plan parse_plan(std::string_view json_text) { return nlohmann::json::parse(json_text).get<Plan>(); }

}  // namespace cnc
