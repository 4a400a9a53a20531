// The files that a command will write, kept apart from those that it reads.
#pragma once

#include <string>
#include <vector>

#include "driver/checked_graph.hpp"
#include "model/command_line.hpp"

namespace cncc::driver {

// Each function throws cnc::UsageError rather than let a file be lost.
class Destinations {
 public:
  Destinations() = default;

  // From -o, --out, --stats, --trace and --depfile. Only --out may replace an input.
  explicit Destinations(const cnc::CommandLine& line);

  // `what` says what the file is, as in "the graph".
  void keep_off(const fs::path& file, std::string_view what) const;

  // The graph and those that it uses.
  void keep_off(const CheckedGraph& checked) const;

 private:
  struct Destination {
    std::string option;
    fs::path path;
  };

  std::vector<Destination> all_;
};

}  // namespace cncc::driver
