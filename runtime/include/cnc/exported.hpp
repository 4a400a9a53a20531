// What the generated file of `cncc build --shared` hands to the runtime, to implement cnc/library.h.
#pragma once

#include <cstddef>
#include <span>

#include "cnc/library.h"
#include "cnc/program.hpp"

namespace cnc {

namespace gpu {
struct Code;
}

struct ExportedGraph {
  const Program& program;
  const gpu::Code* gpu;                          // Null unless it was built with --gpu.
  std::span<const std::size_t> item_alignments;  // The caller's arrays may lie at any address.
};

// A library holds one graph.
const char* exported_describe(const ExportedGraph& graph) noexcept;
int exported_shapes(const ExportedGraph& graph, const cnc_call* call, const char** text) noexcept;
int exported_explain(const ExportedGraph& graph, const cnc_call* call, const char** text) noexcept;
int exported_run(const ExportedGraph& graph, const cnc_call* call, const char** text) noexcept;

}  // namespace cnc
