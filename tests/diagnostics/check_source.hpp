// What `cncc check` does, inside the test's own process.
#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "passes/schedule_errors.hpp"
#include "poly/prove.hpp"
#include "sema/analyse.hpp"

namespace cncc::test {

inline const std::filesystem::path source_folder = CNCC_SOURCE_DIR;

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// All that is reported about `text`, were it saved at `path`.
inline std::string check_source(const std::string& text, const std::filesystem::path& path = "test.cnc",
                                unsigned long budget = poly::step_budget) {
  Sources sources;
  Diagnostics diagnostics;
  const poly::Context isl;
  const std::optional<ir::Graph> graph = sema::analyse(sources.add(path, text), {}, sources, diagnostics);
  if (const std::optional<poly::Model> model =
          graph ? poly::prove(isl.get(), *graph, diagnostics, budget) : std::nullopt) {
    try {
      passes::schedule(*model);
    } catch (const passes::ScheduleError& error) {
      passes::report_schedule_error(*model, error, diagnostics);
    }
  }
  return render(diagnostics, sources);
}

}  // namespace cncc::test
