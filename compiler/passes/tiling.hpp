// The passes between a proved graph and its C++.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "poly/model.hpp"

namespace cncc::passes {

struct Schedule;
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

// Lowers to the two-level IR: fields, ports, loop order and folded scratch. Throws ScheduleError.
std::shared_ptr<const TiledGraph> tile(const poly::Model& model, const Schedule& schedule);

std::string to_string(const poly::Model& model, const Schedule& schedule);
std::string to_string(const poly::Model& model, const TiledGraph& tiled);

}  // namespace cncc::passes
