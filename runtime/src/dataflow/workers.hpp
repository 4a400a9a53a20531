// Starts a rank's workers on oneTBB, and lets an idle one wait.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "storage/memory.hpp"

namespace cnc {

// Calls work(0) on this thread, and the others on those that oneTBB grants. Some may begin only once work(0) is over.
// Each runs on the memory node that dataflow/topology.hpp gives it.
void run_workers(int count, const std::function<void(int worker)>& work);

// Yields at first, since work is often moments away, and then sleeps.
void rest(int idle_rounds);

// What to tell the user if the work throws.
std::optional<std::string> failure_of(const std::function<void()>& work, Pool& pool);

}  // namespace cnc
