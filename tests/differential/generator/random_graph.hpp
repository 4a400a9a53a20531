// Seeded random graphs that are valid by construction. Every body hashes all that it sees, so any wrong value shows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.hpp"

namespace cncc::test {

struct RandomGraph {
  // What the generator knows about a step, and the compiler must find out.
  struct Secret {
    std::vector<ir::Key> loops;   // Each variable's range, given the earlier ones. They contain the domain.
    std::vector<ir::Expr> order;  // Running instances in the order of these values is legal.
    std::uint64_t salt = 0;
  };

  // `stop T where T % period == 0`, which holds where a hash of T and this cell is a multiple of `odds`.
  struct Stop {
    ir::Reference cell;
    int period = 1;
    int odds = 2;
  };

  // Items have the types of item_types.hpp. A fallback is a number or the name of a tag variable.
  // Bodies are left empty.
  ir::Graph graph;
  std::vector<Secret> secrets;            // One for each step.
  ir::Index largest_size = 0;             // At which the reference is still quick.
  std::optional<ir::Index> largest_time;  // The same for the size T, where that is less.
  bool is_optimised = false;  // Slower to build, but only vector code shows a loop that was wrongly called parallel.
  bool is_for_gpu = false;
  std::optional<Stop> stop;
  bool is_used = false;  // The program is `user_text`, which uses this graph for one tag.
};

// Every fourth is a stencil, and every fourth a loop over time with several phases. Every other one of
// those is a solver: it may have borders, its own reductions and a `stop`, and be used by another graph.
RandomGraph random_graph(std::uint64_t seed, bool only_time_loops = false);

// Some steps give their first write just one of their reads, turned. A hash would keep the C++ compiler from treating
// that as the complex product it is. Null for the other steps.
const ir::Read* turned_read(const RandomGraph& random, std::size_t step);

// The graph as a .cnc file, with bodies.
std::string source_text(const RandomGraph& random);

// A graph with the same sizes and arrays, which passes them all to "random.cnc".
std::string user_text(const RandomGraph& random);

// Whether the front end accepts it.
bool is_proved(const RandomGraph& random);

// A body touches all cells of a view, unless its name starts with this. Then it touches a few, each of which is
// picked by the hash so far: one in a read, and fewer than `most_picks` in a write, where the last value wins.
constexpr std::string_view sparse_prefix = "some";
constexpr std::uint64_t most_picks = 14;

// A body starts from its step's salt, and mixes in its tag, its reads and then each write's number and index.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 29U;
}

}  // namespace cncc::test
