#include "driver/tiled.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/ast_dump.hpp"
#include "driver/terminal.hpp"
#include "emit/cuda.hpp"
#include "emit/program.hpp"
#include "ir/print.hpp"
#include "model/errors.hpp"
#include "passes/schedule_errors.hpp"
#include "sema/analyse.hpp"
#include "syntax/parse.hpp"

namespace cncc::driver {
namespace {

// Calls `finish` with the model and its schedule.
template <class Finish>
auto after_scheduling(CheckedGraph& checked, Finish finish) {
  try {
    return finish(checked.model(), *passes::schedule(checked.model()));
  } catch (const passes::ScheduleError& error) {
    passes::report_schedule_error(checked.model(), error, checked.diagnostics());
    throw GraphError{checked.messages()};
  }
}

std::string tiled_cpp(CheckedGraph& checked) {
  return after_scheduling(checked, [](const poly::Model& model, const passes::Schedule& schedule) {
    return emit::tiled_program(model, passes::make_plans(model, schedule));
  });
}

Generator gpu_generator(const Nvcc& nvcc) {
  const auto generate = [=](CheckedGraph& checked) {
    return gpu_definitions(checked, nvcc, "cnc_main") + emit::gpu_main("cnc_main");
  };
  return {"gpu " + nvcc.identity(), generate, [=](const ir::Graph& graph) { return nvcc.host_options(graph); }};
}

// A graph can be shown before the pass that refuses it.
std::string dump_front_end(const GraphSource& source, const std::string& pass) {
  Sources sources;
  Diagnostics diagnostics;
  const std::optional<ir::Graph> graph = sema::analyse(source.file, source.search_paths(), sources, diagnostics);
  if (pass == "graph" && graph) return ir::to_string(*graph);
  if (pass == "ast" && !sources.files().empty()) {
    Diagnostics syntax_errors;
    const syntax::File file = syntax::parse(sources, 0, syntax_errors);
    if (!syntax_errors.has_errors()) return ast_dump(file);
  }
  throw GraphError{render(diagnostics, sources, use_colour())};
}

}  // namespace

std::string dump_after(const GraphSource& source, const std::string& pass) {
  std::vector<std::string> names{"ast", "graph", "schedule", "tiles", std::string(loops::lowered)};
  for (const loops::Rewrite& rewrite : loops::rewrites) names.emplace_back(rewrite.name);
  names.insert(names.end(), {"cpp", "cuda"});
  if (std::ranges::count(names, pass) == 0) {
    throw cnc::UsageError(fmt::format("--dump-after takes one of {}, not '{}'{}", fmt::join(names, ", "), pass,
                                      cnc::did_you_mean(pass, names)));
  }
  if (pass == "ast" || pass == "graph") return dump_front_end(source, pass);
  CheckedGraph checked(source);
  if (pass == "cpp") return tiled_cpp(checked);
  return after_scheduling(checked, [&](const poly::Model& model, const passes::Schedule& schedule) {
    if (pass == "cuda") return emit::cuda_kernels(model.graph(), passes::tile_for_device(model, schedule));
    if (pass == "schedule") return passes::schedules_to_string(model, schedule);
    if (pass == "tiles") return passes::to_string(model, passes::make_plans(model, schedule));
    return passes::kernels_to_string(model, passes::make_plans(model, schedule, pass));
  });
}

void check_schedule(CheckedGraph& checked) {
  after_scheduling(checked, [](const poly::Model&, const passes::Schedule&) {});
}

std::string tiled_definitions(CheckedGraph& checked, const std::string& namespace_name) {
  return after_scheduling(checked, [&](const poly::Model& model, const passes::Schedule& schedule) {
    return emit::tiled_definitions(model, passes::make_plans(model, schedule), namespace_name);
  });
}

std::string gpu_definitions(CheckedGraph& checked, const Nvcc& nvcc, const std::string& namespace_name) {
  return after_scheduling(checked, [&](const poly::Model& model, const passes::Schedule& schedule) {
    passes::DeviceGraph device = passes::tile_for_device(model, schedule);
    const std::string image = nvcc.image(checked, device);
    return emit::gpu_definitions(model, device, passes::make_plans(model, schedule).plain, image, namespace_name);
  });
}

fs::path build_tiled(const BuildRequest& request) {
  const BuiltProgram program =
      build_program(request, request.gpu ? gpu_generator(Nvcc(request)) : Generator{"tiled", tiled_cpp});
  std::fputs(program.warnings.c_str(), stderr);
  return program.path;
}

}  // namespace cncc::driver
