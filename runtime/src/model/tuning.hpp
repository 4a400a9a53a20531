// The run options that change how a graph runs, and never what it computes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cnc/types.hpp"
#include "model/machine.hpp"

namespace cnc {

struct Distribution {
  enum class Kind { none, block, cyclic };  // `none` is written `*`.

  Kind kind = Kind::none;
  Index run = 1;  // The b of cyclic(b).

  bool operator==(const Distribution&) const = default;
};

// One `--tile`. With no step it applies to every stage that it fits.
struct TileChoice {
  std::string step;
  std::vector<Index> sizes;
};

// One `--place`.
struct PlaceChoice {
  std::string step;
  std::vector<Distribution> axes;
};

enum class PlanKind { tiled, plain };

struct Tuning {
  int threads = 0;  // 0: the cores this rank may use.
  std::optional<PlanKind> plan;
  std::optional<Index> volume;
  std::vector<TileChoice> tiles;
  bool align_tiles = false;                      // As in a stage with a `tile` line.
  std::map<int, std::vector<Index>> kept_tiles;  // For some stages of `plan`: the sizes that a checkpoint keeps.
  std::vector<int> grid;
  std::vector<PlaceChoice> places;
  Index soft_limit = Index{256} << 20;  // Live bytes above which a rank puts off new work.
  Index chunk_limit = Index{1} << 30;   // A longer message goes in pieces.
  double link_timeout = 60;             // Seconds that a rank may be out of reach. With 0, it may be for ever.
  std::optional<Index> jitter;          // Seeds a delay for each message that arrives.
  std::optional<Machine> machine;       // The same on all ranks. None: this one.
};

}  // namespace cnc
