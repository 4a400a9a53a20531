// What both plans do alike as they collect their stages into a two-level IR.
#pragma once

#include <functional>
#include <string_view>

#include "passes/channels.hpp"
#include "passes/storage.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::passes {

class Assembly {
 public:
  // `last_rewrite` stops the kernels' rewrites early, for --dump-after.
  Assembly(const poly::Model& model, const Schedule& schedule, const std::vector<CellBasis>& bases,
           std::string_view last_rewrite);

  [[nodiscard]] TiledGraph& graph() { return *tiled_; }

  // Adds the stage's plan, its kernel and its channels.
  cnc::StagePlan& add_stage(const PlacedStage& placed, const StageBuffers& buffers, const LoopOrder& order,
                            const Storage& storage, const std::vector<std::string>& notes);

  std::shared_ptr<const TiledGraph> finish();

  // Runs `work` within a budget for the stage or the whole graph. Throws ScheduleError if that or 64 bits do not
  // suffice.
  void within_limits(const Stage& stage, const std::function<void()>& work) const;
  void within_limits(const std::function<void()>& work) const;

 private:
  void within_limits(const Action& action, std::size_t statements, const std::function<void()>& work) const;

  const poly::Model& model_;
  std::string_view last_rewrite_;
  std::shared_ptr<TiledGraph> tiled_;
  ChannelBuilder channels_;
};

}  // namespace cncc::passes
