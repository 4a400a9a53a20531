// How many threads the tiles can keep busy: their steps, over those of the longest chain that must run one by one.
#pragma once

#include "cost/survey.hpp"

namespace cnc {

struct Parallelism {
  struct Work {
    double steps = 0;
    double chain = 0;

    [[nodiscard]] double ratio() const { return chain > 0 ? std::max(steps / chain, 1.0) : 1; }
  };

  // `in_phases`, a phase starts only when the one before has ended. A graph of too many tiles to list is taken to run
  // so too.
  Parallelism(const TileGraph& graph, const Survey& survey, bool in_phases);

  // Whether the stage leaves threads idle for long enough to matter.
  [[nodiscard]] bool holds_up(int stage, double threads) const;

  std::vector<Work> stages;  // Each by itself.
  Work all;
};

}  // namespace cnc
