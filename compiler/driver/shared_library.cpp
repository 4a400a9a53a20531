#include "driver/shared_library.hpp"

#include "driver/tiled.hpp"
#include "emit/library.hpp"

namespace cncc::driver {

fs::path build_shared(const BuildRequest& request, const std::string& name) {
  const std::optional<Nvcc> nvcc = request.gpu ? std::optional<Nvcc>(request) : std::nullopt;
  const auto generate = [&](CheckedGraph& checked) {
    const std::string definitions =
        nvcc ? gpu_definitions(checked, *nvcc, "cnc_main") : tiled_definitions(checked, "cnc_main");
    // The header comes first, out of reach of the graph's macros.
    return "#include <cnc/exported.hpp>\n" + definitions +
           emit::library_functions(checked.lowered().model().graph(), "cnc_main", name, request.gpu);
  };
  const auto options = [&](const ir::Graph& graph) {
    Words words = nvcc ? nvcc->host_options(graph) : Words{};
    // With hidden symbols, two graphs in one process never share a helper, nor do two versions of one graph.
    append(words, {"-shared", "-fPIC", "-fvisibility=hidden", "-Wl,--exclude-libs,ALL"});
    // A missing function is an error now. The library is never unloaded, since oneTBB's threads outlive a call.
    append(words, {"-Wl,-z,defs", "-Wl,-z,nodelete"});
    return words;
  };
  const BuiltProgram library =
      build_program(request, {"shared " + name + (nvcc ? " " + nvcc->identity() : ""), generate, options});
  std::fputs(library.warnings.c_str(), stderr);
  return library.path;
}

}  // namespace cncc::driver
