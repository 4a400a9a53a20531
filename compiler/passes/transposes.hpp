// Gives an item of the plain plan a second, transposed copy, where a recurrence has views of its columns.
//
// Such a stage has no vector loop of its own, so all that can run in vectors is a body's loop over a view. Each value
// is then stored twice, and every view runs along memory.
#pragma once

#include "passes/schedule.hpp"

namespace cncc::passes {

Schedule with_transposes(const poly::Model& model, Schedule schedule);

}  // namespace cncc::passes
