// Where a tile's cells come from, and where those that leave it must go.
#pragma once

#include <vector>

#include "messages/routing.hpp"
#include "storage/run_context.hpp"

namespace cnc {

// What other tiles want of one buffer.
struct Outbox {
  std::vector<Box> requests;
  std::vector<SuperItem> exports;  // Once the tile has run, each request lies within one.
};

struct TilePorts {
  const RunContext& run;
  const Tile& tile;
  const StageSpace& stage;
  std::vector<Delivery>& deliveries;
  std::span<Outbox> outboxes;  // For each buffer.
  bool is_recorded = false;    // For a routine, so its exports must be fresh blocks.

  [[nodiscard]] int target(const Delivery& delivery) const {
    return run.graph.problem().channels[delivery.channel].plan->to_buffer;
  }

  // Null unless the buffer holds partial values.
  [[nodiscard]] const Reducer* reducer_of(int buffer) const {
    const int reducer = run.graph.problem().plan.items[stage.buffers[buffer].plan->item].reducer;
    return reducer < 0 ? nullptr : &run.program.reducers[reducer];
  }

  // Calls visit(view, strided box) for all that other tiles give the buffer, from either the channels that are whole or
  // the rest.
  void for_each_delivered(int buffer, bool exact, const auto& visit) const {
    const Problem& problem = run.graph.problem();

    for (const Delivery& delivery : deliveries) {
      const ChannelPlan& channel = *problem.channels[delivery.channel].plan;
      const BufferSpace& source = problem.stages[channel.from_stage].buffers[channel.from_buffer];
      if (channel.to_buffer != buffer || exact == problem.channels[delivery.channel].whole) continue;
      const View& view = delivery.block.view;
      if (!exact) {
        visit(view, StridedBox(view.box));
        continue;
      }
      const Tiling& tiling = run.graph.tiling(channel.from_stage);
      const Box producer = tiling.points_of(tiling.index(delivery.producer));
      for (const Relation& write : source.writes) {
        write.scan_strided(view.box, producer, {}, [&](const StridedBox& cells) { visit(view, cells); });
      }
    }
  }

  void for_each_input(int buffer, const auto& visit) const {
    for (const ArrayUse& use : stage.buffers[buffer].inputs) {
      const Hull wanted = read_cells(use.relations, tile.box);
      if (!wanted.any) continue;
      for (const Relation& piece : run.graph.problem().input_cells[use.array]) {
        piece.scan_strided(wanted.box, [&](const StridedBox& cells) {
          visit(run.arrays.input(use.array).view(run.arguments.inputs[use.array], cells.box), cells);
        });
      }
    }
  }

  // All of the above. Later calls win.
  void for_each_source(int buffer, const auto& visit) const {
    for (const bool exact : {false, true}) for_each_delivered(buffer, exact, visit);
    for_each_input(buffer, visit);
  }

  void for_each_output(int buffer, const auto& visit) const {
    for (const ArrayUse& use : stage.buffers[buffer].outputs) {
      for (const Relation& relation : use.relations) {
        if (!overlap(tile.box, relation.bounds().writer)) continue;
        relation.scan_strided(relation.bounds().cells, tile.box, {}, [&](const StridedBox& cells) {
          visit(run.arrays.output(use.array).view(run.arguments.outputs[use.array], cells.box), cells);
        });
      }
    }
  }
};

}  // namespace cnc
