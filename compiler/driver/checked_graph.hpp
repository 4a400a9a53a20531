// A source file that has passed the front end.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/files.hpp"
#include "poly/lowered.hpp"
#include "support/diagnostics.hpp"

namespace cncc::driver {

// Ends a command with status 1.
struct GraphError {
  std::string diagnostics;  // Ready for standard error.
};

// What a command reads: a graph, and where to look for the files that it names.
struct GraphSource {
  fs::path file;
  std::vector<fs::path> include_folders;
  std::vector<std::string> definitions;  // The NAME=VALUE of each -D.
  ir::Debugging debugging;

  // Where a graph is looked for when it is not beside its user.
  [[nodiscard]] std::vector<fs::path> search_paths() const;
};

class CheckedGraph {
 public:
  // Parses, analyses and proves. Throws GraphError.
  explicit CheckedGraph(const GraphSource& source);
  CheckedGraph(const CheckedGraph&) = delete;
  CheckedGraph& operator=(const CheckedGraph&) = delete;

  [[nodiscard]] const ir::Graph& graph() const { return *graph_; }
  [[nodiscard]] const poly::Model& model() const { return *model_; }
  [[nodiscard]] const Sources& sources() const { return sources_; }
  [[nodiscard]] Diagnostics& diagnostics() { return diagnostics_; }

  // The graph as it is built. Throws GraphError.
  const poly::Lowered& lowered(poly::Lowered::Purpose purpose = poly::Lowered::Purpose::tiled);

  // The folders of the file and of those it uses, each once.
  [[nodiscard]] std::vector<fs::path> folders() const;

  // All that has been reported, ready for standard error.
  [[nodiscard]] std::string messages() const;

 private:
  Sources sources_;
  Diagnostics diagnostics_;
  poly::Context isl_;
  std::optional<ir::Graph> graph_;
  std::optional<poly::Model> model_;
  std::map<poly::Lowered::Purpose, poly::Lowered> lowered_;
};

}  // namespace cncc::driver
