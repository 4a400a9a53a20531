// What the cost model needs to know of a tile graph, whatever its placement. It comes from a fixed number of sampled
// tiles, so its cost grows neither with the graph nor with the rank count.
#pragma once

#include <vector>

#include "model/machine.hpp"
#include "tiling/tile_graph.hpp"

namespace cnc {

using AxisFlags = std::array<bool, max_axes>;

struct StageSurvey {
  // The indices that the stage has around one tile.
  struct Sample {
    double work = 0;  // The fraction of the stage's that it stands for.
    Box lines;        // Along each axis, with all the other indices fixed.
    Box round;        // With only the sequential indices fixed.
  };

  // An input that it reads, or an output that it stores.
  struct Array {
    int number = 0;  // Outputs follow inputs.
    double bytes = 0;
    Box tiles;           // Around those that touch it.
    AxisFlags splits{};  // Whether tiles along an axis touch different cells.
  };

  double points = 0;
  double tiles = 0;
  double rounds = 1;         // Values of its sequential axes.
  double tile_seconds = 0;   // On one thread, as `tile_cost` has it: for scheduling all the tiles,
  double stall_seconds = 0;  // for waiting on memory beyond the caches,
  double step_seconds = 0;   // and for the rest.
  double scratch_bytes = 0;
  std::vector<Sample> samples;
  std::vector<std::vector<double>> profiles;  // For each axis, the fraction of the work in each of some equal slabs.
  AxisFlags descends{};                       // Whether the indices of what it writes fall along an axis.
  std::vector<Array> arrays;
};

// All the channels from one buffer to one stage. A value that several of them carry is sent once.
struct Route {
  // What goes to the tile at a constant distance, summed over the stage.
  struct Face {
    Point distance{};
    double tiles = 0;
    double bytes = 0;
  };

  // Any other readers of one tile.
  struct Readers {
    Box tiles;
    double bytes = 0;    // That any of them reads.
    AxisFlags splits{};  // Whether tiles along an axis read different cells.
  };

  struct Sample {
    Point writer{};
    double tiles = 0;  // That it stands for.
    double bytes = 0;  // That any tile reads of it.
    std::vector<Readers> readers;
  };

  int from_stage = 0;
  int to_stage = 0;
  int buffer = 0;
  std::vector<int> channels;
  std::vector<Face> faces;
  std::vector<Sample> samples;
  double edges = 0;          // That the samples stand for.
  double written_bytes = 0;  // By the tiles that the samples stand for.
  bool shared = false;       // Several tiles read the same cells.
};

struct Survey {
  // Takes `samples` tiles for each stage, and as many for each channel.
  Survey(const TileGraph& graph, const Machine& machine, int samples);

  std::vector<StageSurvey> stages;
  std::vector<Route> routes;
};

}  // namespace cnc
