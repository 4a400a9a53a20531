// What a run reports about itself, for `--stats` and `--trace`.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cnc/types.hpp"

namespace cnc {

struct StageStatistics {
  std::vector<std::string> steps;
  std::vector<Index> tile;
};

struct RankStatistics {
  double seconds = 0;
  Index steps = 0;
  Index super_steps = 0;
  Index coarse_steps = 0;
  Index messages_sent = 0;
  Index values_sent = 0;
  Index peak_bytes = 0;
  Index gpu_steps = 0;
  Index bytes_to_device = 0;
  Index bytes_from_device = 0;
};

// The `thread` of the three phases of a tile on a GPU.
enum class GpuLane { load = 10000, compute, store };

// One super-step. Times are seconds since the run started.
struct TraceEvent {
  int rank = 0;
  int thread = 0;
  int stage = 0;
  std::vector<Index> tile;
  Index steps = 0;
  double start = 0;
  double end = 0;
};

// The values that one tile gave to another rank, and the first tile there that reads them.
struct MessageEvent {
  int from_stage = 0;
  std::vector<Index> from_tile;
  int to_stage = 0;
  std::vector<Index> to_tile;
  int sender = 0;  // Not the first tile's rank if they came along a tree.
  Index values = 0;
};

struct Statistics {
  std::vector<StageStatistics> stages;
  std::vector<RankStatistics> ranks;
  std::vector<TraceEvent> trace;
  std::vector<MessageEvent> messages;

  // These three are the same on every rank.
  std::vector<std::pair<std::string, Index>> sizes;
  bool stopped = false;  // The test of the graph's `stop` held.
  std::vector<std::string> warnings;
};

}  // namespace cnc
