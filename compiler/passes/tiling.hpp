// The passes between a proved graph and its C++.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "loops/rewrites.hpp"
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

// The same with no fusion, and with each loop that carries a recurrence left sequential as a person would write it.
std::shared_ptr<const Schedule> plain_schedule(const poly::Model& model, unsigned long budget = 4 * poly::step_budget);

// Null if the graph cannot have a plain plan, or asks for tiles of its own.
std::shared_ptr<const Schedule> plain_schedule_if_allowed(const poly::Model& model);

// Sees each stage just after it has been added to the graph.
using StageVisitor = std::function<void(const PlacedStage&, const StageBuffers&, TiledGraph&)>;

inline constexpr std::string_view all_rewrites = loops::rewrites.back().name;

// Lowers to the two-level IR of the tiled plan: buffers, loop order and folded scratch. Throws ScheduleError.
std::shared_ptr<const TiledGraph> tile(const poly::Model& model, const Schedule& schedule,
                                       const StageVisitor& visit = {}, std::string_view last_rewrite = all_rewrites);

// Lowers a plain schedule to the two-level IR of the plain plan: an array for each item. Throws ScheduleError.
std::shared_ptr<const TiledGraph> tile_plainly(const poly::Model& model, const Schedule& schedule,
                                               std::string_view last_rewrite = all_rewrites);

// At least one of the two is there.
struct Plans {
  std::shared_ptr<const TiledGraph> tiled;
  std::shared_ptr<const TiledGraph> plain;
};

// The plans that may suit the graph at some sizes. Throws ScheduleError.
Plans make_plans(const poly::Model& model, const Schedule& schedule, std::string_view last_rewrite = all_rewrites);

// These are for --dump-after. The first adds the plain schedule to the given one.
std::string schedules_to_string(const poly::Model& model, const Schedule& schedule);
std::string to_string(const poly::Model& model, const Plans& plans);
std::string kernels_to_string(const poly::Model& model, const Plans& plans);

}  // namespace cncc::passes
