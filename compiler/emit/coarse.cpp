#include "emit/coarse.hpp"

#include "emit/bodies.hpp"
#include "emit/instance.hpp"

namespace cncc::emit {
namespace {

using Block = ir::CoarseStep::Block;

std::vector<std::string> bound_arguments(const ir::CoarseStep& coarse) {
  std::vector<std::string> arguments{"cnc_Parameters::of(*frame.arguments)"};
  for (std::size_t bound = 0; bound < coarse.bounds.size(); ++bound)
    arguments.push_back(fmt::format("frame.bounds[{}]", bound));
  return arguments;
}

void write_run(CodeWriter& out, const ir::Graph& graph, int declared) {
  const ir::CoarseStep& coarse = graph.coarse_steps[declared];
  std::vector<std::string> arguments = bound_arguments(coarse);
  for (std::size_t index = 0; index < coarse.blocks.size(); ++index) {
    const Block& block = coarse.blocks[index];
    const std::string type = (block.target ? "" : "const ") + item_type(graph, block.own().item);
    const int ranges = count_ranges(block.own());
    arguments.push_back(ranges == 0 ? fmt::format("*reinterpret_cast<{}*>(frame.blocks[{}].data)", type, index)
                                    : fmt::format("cnc::BlockView<{}, {}>({}, frame.blocks[{}])", type, ranges,
                                                  string_literal(block.name), index));
  }
  if (coarse.on_gpu)
    arguments.emplace_back("static_cast<cudaStream_t>(static_cast<const cnc::gpu::StreamFrame&>(frame).stream)");
  out.open("[](const cnc::CoarseFrame& frame)");
  out.line("{}({});", coarse_function(graph, declared), commas(arguments));
  out.close(",");
}

void write_initial(CodeWriter& out, const ir::Graph& graph, const passes::Dataflow& flow, int declared) {
  const ir::CoarseStep& coarse = graph.coarse_steps[declared];
  out.open("[](const cnc::CoarseFrame& frame, int block, void* cell)");
  for (int index = 0; index < std::ssize(coarse.blocks); ++index) {
    const Block& block = coarse.blocks[index];
    const std::string type = item_type(graph, block.own().item);
    const std::string reduction = reduction_operator(graph, flow.items[flow.written_item[block.own().item]]);
    std::string value = reduction.empty() ? type + "{}" : reduction + "::identity()";
    if (block.fallback) {
      value = fmt::format("{}({})", coarse_fallback_function(graph, declared, index), commas(bound_arguments(coarse)));
    }
    out.line("if (block == {}) *static_cast<{}*>(cell) = {};", index, type, value);
  }
  out.close(",");
}

}  // namespace

void write_coarse_steps(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int stage) {
  out.blank();
  out.open("constexpr cnc::CoarseCode coarse{}[] =", stage);
  for (const cnc::CoarsePlan& coarse : tiled.plan.stages[stage].coarse.steps) {
    out.open("");
    if (coarse.on_gpu) out.line("#ifdef CNC_GPU");
    write_run(out, graph, coarse.declared);
    write_initial(out, graph, tiled.flow, coarse.declared);
    if (coarse.on_gpu) out.line("#endif");
    out.close(",");
  }
  out.close(";");
}

}  // namespace cncc::emit
