// The wave loop of a kernel whose main statement accumulates in registers.
#pragma once

#include <functional>

#include "emit/instance.hpp"

namespace cncc::emit {

// Runs the tile from one move of its streams to the next, and there in parts: those that only accumulate take many
// planes at once, and the others run what `write_plane` writes, for each `wave` and within their own bounds.
void write_blocked_waves(CodeWriter& out, const KernelScope& scope, const passes::Kernel& kernel,
                         const std::function<void()>& write_plane);

}  // namespace cncc::emit
