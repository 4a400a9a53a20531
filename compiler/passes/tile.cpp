// Runs the passes that turn stages into the tiled plan, whose tiles own their memory.
#include "passes/assembly.hpp"
#include "passes/coarse.hpp"

namespace cncc::passes {

std::shared_ptr<const TiledGraph> tile(const poly::Model& model, const Schedule& schedule, const StageVisitor& visit,
                                       std::string_view last_rewrite) {
  const Dataflow& flow = schedule.flow;
  const std::vector<CellBasis> bases = choose_bases(model, schedule);
  Assembly assembly(model, schedule, bases, last_rewrite);
  for (int index = 0; index < std::ssize(schedule.stages); ++index) {
    assembly.within_limits(schedule.stages[index], [&] {
      std::vector<std::string> notes;
      const PlacedStage placed = place_stage(model, flow, schedule.stages[index], bases);
      const StageBuffers buffers = assign_buffers(placed, index, flow, bases);
      const std::vector<bool> streamed = streamable_buffers(placed, buffers, flow, notes);
      const LoopOrder order = choose_loop_order(placed, buffers, streamed, bases);
      const Storage storage = plan_storage(placed, buffers, streamed, order, flow, notes);
      assembly.add_stage(placed, buffers, order, storage, notes).coarse = plan_coarse_steps(model, flow, placed, bases);
      if (visit) visit(placed, buffers, assembly.graph());
    });
  }
  return assembly.finish();
}

}  // namespace cncc::passes
