// Builds a random graph with cncc, and compares its runs with the reference.
#pragma once

#include <optional>

#include "differential/generator/random_graph.hpp"
#include "driver/process.hpp"

namespace cncc::test {

struct Setting {
  std::vector<ir::Index> sizes;
  std::vector<int> tile;  // Each stage takes as many sizes as it has tiled axes.
  driver::Words options;
  int ranks = 1;
  bool is_plain = false;  // It asks for the plain plan, if the graph has one.
  bool is_watched = false;
  int pauses = 0;  // So often it saves a checkpoint and leaves, under other options each time.
};

struct Fault {
  enum class Kind { build, run, value };

  Kind kind = Kind::build;
  Setting setting;
  std::string message;
  driver::Words arguments;
};

// Sizes from 0 up, and a spread of tile sizes, threads, ranks and placements.
std::vector<Setting> random_settings(const RandomGraph& random, std::uint64_t seed, int most_ranks);

std::optional<Fault> first_fault(const RandomGraph& random, std::vector<Setting> settings);

// Removes what it can from the graph and the fault's setting while a fault of that kind remains.
void shrink(RandomGraph& random, Fault& fault, int most_builds);

// A .cnc file, whose first lines give the fault and the arguments of `cncc verify` that should show it.
std::string report(const RandomGraph& random, const Fault& fault);

// Lets mpirun start as root and stay on this machine.
void prepare_environment();

}  // namespace cncc::test
