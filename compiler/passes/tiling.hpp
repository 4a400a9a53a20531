// The passes between a proved graph and its C++.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "poly/model.hpp"

namespace cncc::passes {

struct PlacedStage;
struct Schedule;
struct StageBuffers;
struct TiledGraph;

// A fault in the graph that only scheduling finds.
struct ScheduleError {
  enum class Kind { unschedulable, illegal_tiling, wrong_directive, coarse_mismatch, too_complex };

  Kind kind = Kind::unschedulable;
  SourceRange range;
  std::string message;
  std::string help;
};

// Groups steps into stages and finds their axes. Success proves that there is no cycle. Throws ScheduleError.
std::shared_ptr<const Schedule> schedule(const poly::Model& model, unsigned long budget = 4 * poly::step_budget);

// Sees each stage just after it has been added to the graph.
using StageVisitor = std::function<void(const PlacedStage&, const StageBuffers&, TiledGraph&)>;

// Lowers to the two-level IR: fields, ports, loop order and folded scratch. Throws ScheduleError.
std::shared_ptr<const TiledGraph> tile(const poly::Model& model, const Schedule& schedule,
                                       const StageVisitor& visit = {});

std::string to_string(const poly::Model& model, const Schedule& schedule);
std::string to_string(const poly::Model& model, const TiledGraph& tiled);

}  // namespace cncc::passes
