#include "driver/checked_graph.hpp"

#include <algorithm>

#include "driver/installation.hpp"
#include "driver/terminal.hpp"
#include "ir/debugging.hpp"
#include "poly/prove.hpp"
#include "sema/analyse.hpp"

namespace cncc::driver {
namespace {

const ir::Graph& marked(ir::Graph& graph, const GraphSource& source) {
  ir::mark_for_debugging(graph, source.debugging);
  return graph;
}

}  // namespace

std::vector<fs::path> GraphSource::search_paths() const {
  std::vector<fs::path> paths = include_folders;
  paths.push_back(installation::standard_library());
  return paths;
}

CheckedGraph::CheckedGraph(const GraphSource& source)
    : graph_(sema::analyse(source.file, source.search_paths(), sources_, diagnostics_, source.definitions)),
      model_(graph_ ? poly::prove(isl_.get(), marked(*graph_, source), diagnostics_) : std::nullopt) {
  if (!model_) throw GraphError{messages()};
}

const poly::Lowered& CheckedGraph::lowered(poly::Lowered::Purpose purpose) {
  try {
    return lowered_.try_emplace(purpose, model(), purpose).first->second;
  } catch (const poly::TooComplex& error) {
    diagnostics_.report(Code::too_complex, error.range, std::string(error.what()) + " is too complex to build");
    throw GraphError{messages()};
  }
}

std::vector<fs::path> CheckedGraph::folders() const {
  std::vector<fs::path> folders;
  for (const SourceFile& file : sources_.files()) {
    const fs::path folder = absolute(file.path()).parent_path();
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  return folders;
}

std::string CheckedGraph::messages() const { return render(diagnostics_, sources_, use_colour()); }

}  // namespace cncc::driver
