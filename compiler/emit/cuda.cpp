#include "emit/cuda.hpp"

#include <set>

#include "emit/bodies.hpp"
#include "emit/cuda_sums.hpp"
#include "emit/program.hpp"
#include "passes/device_code.hpp"

namespace cncc::emit {
namespace {

std::string braced(const auto& entries) { return fmt::format("{{{}}}", fmt::join(entries, ", ")); }

// The names of the CPU's kernel, with a buffer more for each term.
loops::Kernel with_terms(const loops::Kernel& on_cpu, const std::vector<passes::Term>& terms) {
  loops::Kernel kernel{.variables = on_cpu.variables, .given = on_cpu.given, .buffers = on_cpu.buffers};
  for (const passes::Term& term : terms)
    kernel.buffers.push_back({.name = kernel.unused_name("terms"), .item = on_cpu.buffers[term.buffer].item});
  return kernel;
}

class CudaStageWriter {
 public:
  CudaStageWriter(CodeWriter& out, const ir::Graph& graph, const passes::DeviceGraph& device, int stage)
      : out_(out),
        stage_(stage),
        kernel_(device.kernels[stage]),
        plan_(device.tiled->plan.stages[stage]),
        names_(with_terms(device.tiled->kernels[stage], kernel_.sums.terms)),
        scope_{graph, *device.tiled, names_, {size_members(graph, "p"), {}}, true} {
    for (std::size_t axis = 0; axis < plan_.axes.size(); ++axis)
      scope_.print.variables.push_back(fmt::format("x[{}]", axis));
  }

  // Both files have this, and so agree on the shape of a block.
  void write_sweep() {
    const cnc::gpu::Sweep& sweep = kernel_.sweep;
    const auto plane = [&](const cnc::gpu::Plane<int>& values) { return braced(std::span(values).first(sweep.rank)); };
    out_.blank();
    out_.line("// ({})", fmt::join(plan_.steps, "), ("));
    out_.open("constexpr cnc::gpu::Sweep sweep{}", stage_);
    out_.line(".statements = {}, .follower = {}, .rank = {}, .axes = {}, .skew = {},", sweep.statements, sweep.follower,
              sweep.rank, plane(sweep.axes), plane(sweep.skew));
    if (sweep.folds > 0) {
      out_.line(".folds = {}, .folded = {}, .element_sizes = {{sizeof({})}},", sweep.folds,
                braced(std::span(sweep.folded).first(sweep.folds)), fmt::join(folded_types(), "), sizeof("));
      out_.line(".planes = {}, .in_place = {}, .folds_all = {},", braced(std::span(sweep.planes).first(sweep.folds)),
                braced(std::span(sweep.in_place).first(sweep.folds)), sweep.folds_all);
      out_.line(".reach = {}, .halo = {}, .creep = {}, .lag = {},", sweep.reach,
                braced(std::span(sweep.halo).first(plan_.axes.size())), plane(sweep.creep), plane(sweep.lag));
    }
    out_.close(";");
    out_.line("constexpr cnc::gpu::BlockShapes shapes{0} = cnc::gpu::block_shapes(sweep{0});", stage_);
  }

  void write_kernels() {
    write_sweep();
    write_stage();
    for (int tier = 0; tier < (kernel_.sweep.folds_all ? cnc::gpu::tiers : 1); ++tier) write_kernel(tier);
    write_sum_kernels(out_, scope_, kernel_.sums, stage_);
  }

  // For the host. Returns the stage's cnc::gpu::StageKernel.
  std::string write_description() {
    write_sweep();
    std::vector<int> terms;
    std::vector<std::string> sums;
    terms.reserve(kernel_.sums.terms.size());
    sums.reserve(kernel_.sums.sums.size());
    for (const passes::Term& term : kernel_.sums.terms) terms.push_back(term.buffer);
    for (const auto& [sum, body] : kernel_.sums.sums)
      sums.push_back(fmt::format("{{{}, {}, {}}}", sum.buffer, sum.loops_of_cells, sum.has_rows));
    out_.line("constexpr std::array<int, {}> terms{}{};", terms.size(), stage_, braced(terms));
    out_.line("constexpr std::array<cnc::gpu::SumKernel, {}> sums{}{{{}}};", sums.size(), stage_, braced(sums));
    return fmt::format(R"({{"cnc_stage{0}", "", sweep{0}, shapes{0}, {1}, terms{0}, sums{0}}})", stage_,
                       !kernel_.reduced.empty());
  }

 private:
  void write_kernel(int tier) {
    const std::size_t ports = 2 * kernel_.sweep.ports() * kernel_.sweep.folds;
    write_kernel_head(out_, fmt::format("cnc_stage{}{}", stage_, tier == 0 ? "" : fmt::format("_{}", tier)));
    out_.line("    const __grid_constant__ cnc::gpu::Launch launch,");
    out_.line("    const __grid_constant__ std::array<cnc::Buffer, {} + 1> buffers,", names_.buffers.size());
    out_.line("    const __grid_constant__ std::array<cnc::gpu::Port, {} + 1> ports,", ports);
    out_.open("    const __grid_constant__ cnc_Parameters p)");
    out_.line("cnc::gpu::run_block<Stage{}, {}>(launch, buffers.data(), ports.data(), p);", stage_, tier);
    out_.close();
  }

  [[nodiscard]] std::vector<std::string> folded_types() const {
    std::vector<std::string> types;
    for (int fold = 0; fold < kernel_.sweep.folds; ++fold)
      types.push_back(scope_.type_of_buffer(kernel_.sweep.folded[fold]));
    return types;
  }

  void write_stage() {
    std::vector<std::string> lags;
    std::vector<std::string_view> in_core;
    for (const auto& lag : kernel_.lags) lags.push_back(braced(lag));
    for (const auto& statement : kernel_.core_statements) in_core.emplace_back(statement ? "true" : "false");

    out_.blank();
    out_.line("template <int Tier>");
    out_.open("struct Stage{}", stage_);
    out_.line("using Parameters = cnc_Parameters;");
    out_.line("using Folded = std::tuple<{}>;", commas(folded_types()));
    out_.line("static constexpr cnc::gpu::Sweep sweep = sweep{};", stage_);
    out_.line("static constexpr cnc::gpu::BlockShape shape = shapes{}[Tier];", stage_);
    out_.line("static constexpr cnc::gpu::Plane<int> lags[] = {};", braced(lags));
    out_.line("static constexpr bool in_core[] = {};", braced(in_core));
    out_.blank();
    out_.open("__device__ __forceinline__ static bool is_core(const cnc_Parameters& p, const cnc::Point& x)");
    out_.line("return {};", scope_.print(kernel_.core));
    out_.close();
    out_.blank();
    out_.line("template <int Statement, bool Core, class Site>");
    out_.open("__device__ __forceinline__ static void run(const cnc_Parameters& p, const Site& site)");
    out_.line("const cnc::Point& x = site.x;");
    for (int buffer = 0; buffer < std::ssize(names_.buffers); ++buffer) {
      out_.line("const auto {} = site.template buffer<{}, {}>();", scope_.kernel.buffers[buffer].name, buffer,
                scope_.type_of_buffer(buffer));
    }
    for (std::size_t number = 0; number < kernel_.statements.size(); ++number) {
      write_statement(kernel_.statements[number], fmt::format("Statement == {} && !Core", number));
      if (const auto& statement = kernel_.core_statements[number])
        write_statement(*statement, fmt::format("Statement == {} && Core", number));
    }
    out_.close();
    out_.close(";");
  }

  void write_statement(const passes::DeviceStatement& statement, const std::string& chosen) {
    out_.open("if constexpr ({})", chosen);
    if (statement.condition != cnc::Expr::always()) out_.line("if (!({})) return;", scope_.print(statement.condition));
    write_instance(out_, scope_, statement.call);
    out_.close();
  }

  CodeWriter& out_;
  int stage_;
  const passes::DeviceKernel& kernel_;
  const cnc::StagePlan& plan_;
  loops::Kernel names_;
  KernelScope scope_;
};

}  // namespace

std::string cuda_kernels(const ir::Graph& graph, const passes::DeviceGraph& device) {
  CodeWriter out(graph.name + ".cu");
  out.line("// Generated by cncc from the graph {}.", string_literal(graph.name));
  std::set<int> steps;
  passes::DeviceCode code(graph);
  bool reduces = false;
  for (const passes::DeviceKernel& kernel : device.kernels) {
    if (!kernel.obstacle.empty()) continue;
    steps.insert(kernel.steps.begin(), kernel.steps.end());
    for (const int item : kernel.reduced) code.add_item(item);
    reduces = reduces || !kernel.reduced.empty();
  }
  ir::Graph on_device = graph;
  for (const int step : steps) {
    code.add_step(step);
    on_device.steps[step].body.text = passes::device_body(graph.steps[step]);
  }
  if (code.uses_complex()) out.line("#include <cnc/gpu_complex.hpp>");
  out.line("#include <cnc/{}>", reduces ? "gpu_sums.hpp" : "gpu_kernel.hpp");
  if (steps.empty() && !reduces) return out.text();
  for (const ir::Code& block : code.preamble()) {
    out.blank();
    out.user_code(block);
  }
  out.blank();
  write_bodies(out, on_device, &steps);
  out.blank();
  out.open("namespace cnc_tiles");
  out.line("using cnc::Index;");
  for (int stage = 0; stage < std::ssize(device.kernels); ++stage) {
    if (device.kernels[stage].obstacle.empty()) CudaStageWriter(out, graph, device, stage).write_kernels();
  }
  out.close();
  return out.text();
}

std::string gpu_definitions(const poly::Model& model, const passes::DeviceGraph& device,
                            const std::shared_ptr<const passes::TiledGraph>& plain, std::string_view image,
                            const std::string& namespace_name, const std::vector<NestedPlans>& nested) {
  CodeWriter out(model.graph().name + ".cpp");
  out.blank();
  out.open("namespace {}", namespace_name);
  out.open("namespace");
  std::vector<std::string> stages;
  for (int stage = 0; stage < std::ssize(device.kernels); ++stage) {
    const std::string& obstacle = device.kernels[stage].obstacle;
    stages.push_back(obstacle.empty()
                         ? CudaStageWriter(out, model.graph(), device, stage).write_description()
                         : fmt::format("{{nullptr, {}, {{}}, {{}}, false, {{}}, {{}}}}", string_literal(obstacle)));
  }
  out.blank();
  out.line("constexpr std::array<cnc::gpu::StageKernel, {}> stages{{{}}};", stages.size(), braced(stages));
  out.line("alignas(64) const char image[] = {};", string_literal(image));
  out.line("const cnc::gpu::CudaDriver driver;");
  out.open("void write_parameters(const cnc::Arguments& arguments, void* into)");
  out.line("new (into) cnc_Parameters(cnc_Parameters::of(arguments));");
  out.close();
  out.close();
  const auto [loaded, scratch, stored, updated] = device.copies;
  out.line("constexpr cnc::gpu::Copies copies{{.loaded = {}, .scratch = {}, .stored = {}, .updated = {}}};", loaded,
           scratch, stored, updated);
  out.line(
      "extern const cnc::gpu::Code gpu_code{{&driver, image, stages, copies, sizeof(cnc_Parameters), "
      "write_parameters}};");
  out.close();
  return "#define CNC_GPU\n#include <cnc/gpu_cuda.hpp>\n#line 1\n" +
         tiled_definitions(model, {device.tiled, plain}, namespace_name, /*for_gpu=*/true, nested) + out.text();
}

std::string gpu_main(const std::string& namespace_name) {
  return fmt::format(
      "\nint main(int count, char** words) {{ return cnc::run_main({0}::program, &{0}::gpu_code, count, words); }}\n",
      namespace_name);
}

}  // namespace cncc::emit
