// A plan at one set of sizes: its regions as relations. Nothing here depends on tile sizes or on ranks.
#pragma once

#include <span>
#include <vector>

#include "sets/relation.hpp"

namespace cnc {

// An array's cells and the points of one buffer that read or write them.
struct ArrayUse {
  int array = 0;
  std::vector<Relation> relations;
};

struct BufferSpace {
  const BufferPlan* plan = nullptr;
  int rank = 0;
  std::size_t element_size = 0;
  bool boxed = false;  // A box of points writes only within a box of cells that no other tile's box meets.
  std::vector<Relation> writes;
  std::vector<Relation> reads;
  std::vector<ArrayUse> inputs;
  std::vector<ArrayUse> outputs;
};

struct CoarseSpace {
  Box bounding_box;  // Exact.
  std::vector<Relation> instances;
  std::vector<std::vector<std::vector<Relation>>> missing;  // For each coarse step, and each of its blocks.
};

struct StageSpace {
  const StagePlan* plan = nullptr;
  int sequential = 0;  // Counts of axes.
  int tiled = 0;
  std::vector<Relation> pieces;  // None if it has no points.
  Box bounds;
  Box uncut;  // The bounds in the whole run, where this is only a window of it. Tiles lie as they do there.
  std::vector<BufferSpace> buffers;
  std::vector<int> incoming;  // Channels.
  std::vector<int> outgoing;
  CoarseSpace coarse;

  // Shrinks the box around the stage's points. Returns false only if it holds none.
  bool clip(Box& box) const;
};

struct Channel {
  const ChannelPlan* plan = nullptr;
  std::vector<Relation> flows;  // All of them, the `general` ones first.
  std::size_t general = 0;
  std::vector<std::vector<Index>> shifts;  // Of the others.
  bool whole = false;                      // Its blocks may be copied whole, before those of other channels.
  bool on_demand = false;  // Other ranks get only the values that they read. See messages/on_demand.hpp.
};

struct Problem {
  // Throws RunError if index arithmetic would overflow. With `whole`, the plan is that of a window of its run.
  Problem(Plan plan, std::vector<Index> sizes, std::span<const ElementType> item_types, const Problem* whole = nullptr);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  Plan plan;
  std::vector<Index> sizes;
  std::vector<std::size_t> element_sizes;  // For each of the plan's items.
  std::vector<StageSpace> stages;
  std::vector<Channel> channels;
  std::vector<std::vector<Relation>> input_cells;
  std::vector<std::vector<Relation>> fill_cells;

  // Only for a plain plan.
  std::vector<Hull> item_bounds;  // Around the cells that steps and inputs give each item.
  std::vector<std::vector<Relation>> rim_cells;
  std::vector<std::vector<Relation>> output_cells;
};

// Whether the stage makes or gathers values on demand, and a stage at the other end has as long an outermost axis. A
// step then most likely reads what lies near its own place, so both should give each rank the same part.
bool gathers_nearby(const Problem& problem, int stage);

// The cells of the relations that the points of `box` may write, or read.
Hull written_cells(std::span<const Relation> relations, const Box& box);
Hull read_cells(std::span<const Relation> relations, const Box& box);

}  // namespace cnc
