// The kernels with which a GPU adds up a stage's reductions: see cnc/gpu_sums.hpp.
#pragma once

#include "emit/instance.hpp"
#include "passes/device_sums.hpp"

namespace cncc::emit {

// Writes `cnc_stageN_sums` if the stage has sums, and `cnc_stageN_combine` if any buffer holds partial values. The
// scope's kernel has a buffer for each term, after the stage's own.
void write_sum_kernels(CodeWriter& out, const KernelScope& scope, const passes::DeviceSums& sums, int stage);

// The line that opens a kernel's parameters.
void write_kernel_head(CodeWriter& out, std::string_view name);

}  // namespace cncc::emit
