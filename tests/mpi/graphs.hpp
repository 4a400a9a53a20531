// The graphs of these tests, and run options as a user writes them.
#pragma once

#include <iterator>
#include <sstream>

#include "cli/options.hpp"
#include "cnc/program.hpp"

// As in the headers that `cncc compile` writes, which do not exist yet when the linter runs.
namespace cnc_graph_cross {
extern const cnc::Program program;
}
namespace cnc_graph_eliminate {
extern const cnc::Program program;
}
namespace cnc_graph_relay {
extern const cnc::Program program;
}
namespace cnc_graph_turn {
extern const cnc::Program program;
}
namespace cnc_graph_window {
extern const cnc::Program program;
}

namespace cnc::test {

// Each has one input and one output, of uint64_t.
inline const Program& cross_graph = cnc_graph_cross::program;
inline const Program& eliminate_graph = cnc_graph_eliminate::program;
inline const Program& relay_graph = cnc_graph_relay::program;
inline const Program& turn_graph = cnc_graph_turn::program;
inline const Program& window_graph = cnc_graph_window::program;

// For a machine with the default caches and costs, and one thread unless the options say otherwise.
inline Tuning tuning_of(const std::string& options) {
  std::istringstream text("--threads 1 " + options);
  const std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  Tuning tuning = parse_call_options(words).tuning;
  tuning.machine = Machine{.threads = tuning.threads};
  return tuning;
}

}  // namespace cnc::test
