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

// Calls `finish` with the lowered model and its schedule. A fault is shown in the graph as it was written, if it has
// it.
template <class Finish>
auto after_scheduling(CheckedGraph& checked, const poly::Lowered& lowered, Finish finish) {
  try {
    return finish(lowered.model(), *passes::schedule(lowered.model()));
  } catch (const passes::ScheduleError& error) {
    if (&lowered.model() == &lowered.proved() || passes::prove_order(lowered.proved(), checked.diagnostics()))
      passes::report_schedule_error(lowered.model(), error, checked.diagnostics());
    throw GraphError{checked.messages()};
  }
}

template <class Finish>
auto after_scheduling(CheckedGraph& checked, Finish finish) {
  return after_scheduling(checked, checked.lowered(), finish);
}

std::vector<emit::NestedPlans> nested_plans(CheckedGraph& checked, const poly::Lowered& user) {
  const auto plan = [](const poly::Model& model, const passes::Schedule& schedule) {
    return passes::make_plans(model, schedule);
  };
  std::vector<emit::NestedPlans> all;
  for (const poly::Lowered& nested : user.nested())
    all.push_back({&nested.model(), after_scheduling(checked, nested, plan), nested_plans(checked, nested)});
  return all;
}

std::vector<emit::NestedPlans> nested_plans(CheckedGraph& checked) { return nested_plans(checked, checked.lowered()); }

std::string tiled_cpp(CheckedGraph& checked) {
  return after_scheduling(checked, [&](const poly::Model& model, const passes::Schedule& schedule) {
    return emit::tiled_program(model, passes::make_plans(model, schedule), nested_plans(checked));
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
  const std::optional<ir::Graph> graph =
      sema::analyse(source.file, source.search_paths(), sources, diagnostics, source.definitions);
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
  if (!passes::prove_order(checked.model(), checked.diagnostics())) throw GraphError{checked.messages()};
}

std::string tiled_definitions(CheckedGraph& checked, const std::string& namespace_name) {
  return after_scheduling(checked, [&](const poly::Model& model, const passes::Schedule& schedule) {
    return emit::tiled_definitions(model, passes::make_plans(model, schedule), namespace_name, /*for_gpu=*/false,
                                   nested_plans(checked));
  });
}

std::string gpu_definitions(CheckedGraph& checked, const Nvcc& nvcc, const std::string& namespace_name) {
  return after_scheduling(checked, [&](const poly::Model& model, const passes::Schedule& schedule) {
    passes::DeviceGraph device = passes::tile_for_device(model, schedule);
    const std::string image = nvcc.image(checked, device);
    return emit::gpu_definitions(model, device, passes::make_plans(model, schedule).plain, image, namespace_name,
                                 nested_plans(checked));
  });
}

fs::path build_tiled(const BuildRequest& request) {
  const BuiltProgram program =
      build_program(request, request.gpu ? gpu_generator(Nvcc(request)) : Generator{"tiled", tiled_cpp});
  std::fputs(program.warnings.c_str(), stderr);
  return program.path;
}

}  // namespace cncc::driver
