#include "emit/cuda_sums.hpp"

#include <algorithm>

#include "passes/nests.hpp"

namespace cncc::emit {
namespace {

using passes::SumNode;

class SumWriter {
 public:
  SumWriter(CodeWriter& out, const KernelScope& scope, const passes::DeviceSums& sums, int stage)
      : out_(out),
        scope_{scope.graph, scope.tiled, scope.kernel, {scope.print.sizes, scope.kernel.variables}, true},
        sums_(sums),
        plan_(scope.tiled.plan.stages[stage]),
        stage_(stage),
        loops_(plan_.loops) {
    if (!plan_.wave.empty()) loops_.front() = passes::KernelVariables{static_cast<int>(plan_.axes.size())}.wave();
  }

  void write_sums() {
    for (const passes::DeviceSum& sum : sums_.sums) write_walk(sum);
    write_kernel_head(out_, fmt::format("cnc_stage{}_sums", stage_));
    out_.line("    const __grid_constant__ cnc::gpu::SumLaunch launch,");
    out_.line("    const __grid_constant__ std::array<cnc::Buffer, {} + 1> buffers,", scope_.kernel.buffers.size());
    out_.open("    const __grid_constant__ cnc_Parameters p)");
    for (const passes::DeviceSum& sum : sums_.sums) {
      out_.line("if (launch.buffer == {0}) cnc::gpu::add_terms<Sum{1}_{0}>(launch, buffers.data(), p);",
                sum.kernel.buffer, stage_);
    }
    out_.close();
  }

  void write_combine() {
    write_kernel_head(out_, fmt::format("cnc_stage{}_combine", stage_));
    out_.open("    const __grid_constant__ cnc::gpu::Combination combination)");
    for (int number = 0; number < std::ssize(plan_.buffers); ++number) {
      const loops::Buffer& buffer = scope_.kernel.buffers[number];
      if (!buffer.combines) continue;
      out_.line("if (combination.buffer == {}) cnc::gpu::combine_cells<{}>(combination);", number,
                scope_.reduction_of(buffer));
    }
    out_.close();
  }

 private:
  [[nodiscard]] const std::string& name(int variable) const { return scope_.kernel.variables[variable]; }

  void write_walk(const passes::DeviceSum& sum) {
    const int own = sum.kernel.buffer;
    out_.blank();
    out_.open("struct Sum{}_{}", stage_, own);
    out_.line("using Operator = {};", scope_.reduction_of(scope_.kernel.buffers[own]));
    out_.line("using Value = Operator::Value;");
    out_.line("static constexpr int loops = {};", loops_.size());
    out_.blank();
    out_.open(
        "__device__ __forceinline__ static void walk(const cnc_Parameters& p, const cnc::Buffer* buffers, "
        "cnc::gpu::SumWalk<Operator, loops>& walk)");
    for (const loops::Kernel::Given& given : scope_.kernel.given)
      out_.line("const Index {} = walk.tile().{}[{}];", name(given.variable), given.high ? "hi" : "lo", given.axis);
    for (int buffer = 0; buffer < std::ssize(scope_.kernel.buffers); ++buffer) {
      if (scope_.kernel.buffers[buffer].item != scope_.kernel.buffers[own].item) continue;
      out_.line("const cnc::gpu::Cells<Value> {}{{buffers[{}]}};", scope_.kernel.buffers[buffer].name, buffer);
    }
    for (const SumNode& node : sum.body) write(node);
    out_.close();
    out_.close(";");
  }

  void open_loop(const SumNode& node) {
    std::string first = scope_.print(node.range.first);
    std::string last = scope_.print(node.range.last);
    if (const auto loop = std::ranges::find(loops_, node.range.variable); loop != loops_.end()) {
      first = fmt::format("walk.first({}, {}, {})", loop - loops_.begin(), first, node.stride);
      last = fmt::format("walk.last({}, {})", loop - loops_.begin(), last);
    }
    if (node.descends) std::swap(first, last);
    out_.open("for (Index {0} = {1}, stop = {2}; {0} {3}= stop; {0} {4}= {5})", name(node.range.variable), first, last,
              node.descends ? '>' : '<', node.descends ? '-' : '+', node.stride);
  }

  [[nodiscard]] std::string term(const SumNode& node) const {
    return scope_.place({.holder = static_cast<int>(plan_.buffers.size()) + node.term, .indices = sums_.point});
  }

  void write(const SumNode& node) {
    switch (node.kind) {
      case SumNode::Kind::let:
        out_.line("const Index {} = {};", name(node.range.variable), scope_.print(node.range.first));
        return;
      case SumNode::Kind::term:
        out_.line("walk.add({}, {});", scope_.place(node.into), term(node));
        return;
      case SumNode::Kind::row:
        out_.line("walk.row({}, {}, {}, [&](Index {}) -> Value& {{ return {}; }}, [&]() -> Value& {{ return {}; }});",
                  scope_.print(node.range.first), scope_.print(node.range.last), node.stride, name(node.range.variable),
                  term(node), scope_.place(node.into));
        return;
      case SumNode::Kind::test:
        out_.open("if ({})", scope_.print(node.condition));
        break;
      case SumNode::Kind::loop:
        open_loop(node);
        break;
    }
    for (const SumNode& inner : node.body) write(inner);
    out_.close();
  }

  CodeWriter& out_;
  KernelScope scope_;
  const passes::DeviceSums& sums_;
  const cnc::StagePlan& plan_;
  int stage_;
  std::vector<int> loops_;  // The variable of each.
};

}  // namespace

void write_kernel_head(CodeWriter& out, std::string_view name) {
  out.blank();
  out.line("extern \"C\" __global__ void __launch_bounds__(cnc::gpu::block_threads) {}(", name);
}

void write_sum_kernels(CodeWriter& out, const KernelScope& scope, const passes::DeviceSums& sums, int stage) {
  SumWriter writer(out, scope, sums, stage);
  if (!sums.sums.empty()) writer.write_sums();
  if (std::ranges::any_of(scope.kernel.buffers, &loops::Buffer::combines)) writer.write_combine();
}

}  // namespace cncc::emit
