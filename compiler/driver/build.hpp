// From a source file to a program, by way of the cache.
#pragma once

#include <functional>
#include <string>

#include "driver/checked_graph.hpp"
#include "driver/destinations.hpp"

namespace cncc::driver {

struct BuildRequest {
  GraphSource source;
  bool fast_math = false;
  bool gpu = false;
  Destinations destinations;
};

// One way to write a graph as C++ with a `main`. The name keeps its programs apart in the cache.
struct Generator {
  std::string name;
  std::function<std::string(CheckedGraph&)> generate;
  std::function<std::vector<std::string>(const ir::Graph&)> options;  // If set, more for the C++ compiler.
};

struct BuiltProgram {
  fs::path path;         // In the cache: run it or copy it.
  std::string warnings;  // About the graph and its C++, ready for standard error.
};

// Runs neither the front end nor the generator when nothing has changed. Throws GraphError and cnc::RunError.
BuiltProgram build_program(const BuildRequest& request, const Generator& generator);

// Prints the C++ compiler's errors and warnings about the graph's own code. Throws cnc::RunError if there are errors.
void check_bodies(const CheckedGraph& checked, const GraphSource& source);

}  // namespace cncc::driver
