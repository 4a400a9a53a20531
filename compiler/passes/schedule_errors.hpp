#pragma once

#include "passes/tiling.hpp"
#include "support/diagnostics.hpp"

namespace cncc::passes {

// Reports why scheduling failed. A graph with no schedule is searched for a cycle to show.
void report_schedule_error(const poly::Model& model, const ScheduleError& error, Diagnostics& diagnostics);

// Schedules a proved graph, and those nested in it. Returns null after reporting a fault.
std::shared_ptr<const Schedule> prove_order(const poly::Model& model, Diagnostics& diagnostics);

}  // namespace cncc::passes
