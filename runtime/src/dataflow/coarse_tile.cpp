#include "dataflow/coarse_tile.hpp"

#include <fmt/format.h>

#include "dataflow/step_errors.hpp"

namespace cnc {
namespace {

bool is_empty(const Box& box) { return volume(box) == 0; }

// Whether a library may take the view as a row-major array over the ranged dimensions.
bool row_major(const View& view, const Box& cells, const std::vector<int>& ranged) {
  Index least = 1;
  for (auto axis = ranged.rbegin(); axis != ranged.rend(); ++axis) {
    if (axis == ranged.rbegin() ? view.stride[*axis] != 1 : view.stride[*axis] < least) return false;
    least = view.stride[*axis] * extent(cells, *axis);
  }
  return true;
}

class CoarseTile {
 public:
  CoarseTile(const TilePorts& ports, const CoarseChoice& choice, Pool& pool)
      : ports_(ports),
        problem_(ports.run.graph.problem()),
        choice_(choice),
        plan_(ports.stage.plan->coarse.steps[choice.step]),
        code_(ports.run.stages[ports.tile.stage].coarse[choice.step]),
        pool_(pool),
        views_(plan_.blocks.size()),
        frame_{&ports.run.arguments, choice.bounds.data(), views_.data()} {}

  void run() {
    for (const CoarsePlan::Block& block : plan_.blocks)
      blocks_.push_back(block.source.item < 0 ? SuperItem{} : gather(block.source));
    ports_.deliveries.clear();  // Only now is it known who else holds a block.
    try {
      for (int index = 0; index < std::ssize(blocks_); ++index) prepare(index);
      code_.run(frame_);
    } catch (...) {
      std::vector<std::string> spans;
      for (auto bound = choice_.bounds.begin(); bound != choice_.bounds.end(); bound += 2) {
        spans.push_back(fmt::format("{}..<{}", bound[0], bound[1]));
      }
      rethrow_from(fmt::format("coarse ({} : {})", ports_.stage.plan->steps.front(), fmt::join(spans, ", ")));
    }
    for (int buffer = 0; buffer < std::ssize(ports_.stage.buffers); ++buffer) hand_on(buffer);
  }

 private:
  [[nodiscard]] Box cells_of(const CoarsePlan::Cells& cells) const {
    return block_cells(cells, problem_.sizes, choice_.bounds);
  }
  [[nodiscard]] int item_of(int buffer) const { return ports_.stage.buffers[buffer].plan->item; }

  [[nodiscard]] SuperItem fresh(const Box& cells, int item) const {
    return allocate_super_item(pool_, cells, problem_.element_sizes[item]);
  }

  // The block itself, if all that the tile needs of it lies in one place.
  [[nodiscard]] std::optional<SuperItem> borrow(const CoarsePlan::Cells& wanted, const Box& cells) const {
    const std::size_t size = problem_.element_sizes[wanted.item];
    std::vector<SuperItem> sources;
    for (const Delivery& delivery : ports_.deliveries) {
      if (item_of(ports_.target(delivery)) == wanted.item) sources.push_back(delivery.block);
    }
    for (int buffer = 0; buffer < std::ssize(ports_.stage.buffers); ++buffer) {
      if (item_of(buffer) != wanted.item) continue;
      ports_.for_each_input(buffer, [&](const View& view, const StridedBox&) { sources.push_back({{}, view}); });
    }
    std::erase_if(sources, [&](const SuperItem& source) {
      Box common = cells;
      return !intersect(common, source.view.box);
    });

    const auto whole =
        std::ranges::find_if(sources, [&](const SuperItem& source) { return contains(source.view.box, cells); });
    if (whole == sources.end() || !row_major(whole->view, cells, wanted.ranged)) return std::nullopt;
    const auto same_place = [&](const SuperItem& other) {
      return other.view.stride == whole->view.stride &&
             address(whole->view, other.view.box.lo, size) == other.view.data;
    };
    if (!std::ranges::all_of(sources, same_place)) return std::nullopt;
    return SuperItem{whole->memory, part_of(whole->view, cells, size)};
  }

  [[nodiscard]] SuperItem gather(const CoarsePlan::Cells& wanted) const {
    const Box cells = cells_of(wanted);
    if (is_empty(cells)) return fresh(cells, wanted.item);
    if (std::optional<SuperItem> borrowed = borrow(wanted, cells)) return std::move(*borrowed);

    // A message holds only the values that are read, so each buffer gives exactly the cells that it reads.
    SuperItem block = fresh(cells, wanted.item);
    const std::size_t size = problem_.element_sizes[wanted.item];
    std::fill_n(block.view.data, static_cast<std::size_t>(volume(cells)) * size, std::byte{});
    for (const Delivery& delivery : ports_.deliveries) {
      const Channel& channel = problem_.channels[delivery.channel];
      Box part = cells;
      if (item_of(channel.plan->to_buffer) != wanted.item || !intersect(part, delivery.block.view.box)) continue;
      const Tiling& tiling = ports_.run.graph.tiling(channel.plan->from_stage);
      for (const Relation& flow : channel.flows) {
        flow.scan_strided(part, tiling.points_of(tiling.index(delivery.producer)), ports_.tile.box,
                          [&](const StridedBox& read) { copy_cells(block.view, delivery.block.view, read, size); });
      }
    }
    for (int buffer = 0; buffer < std::ssize(ports_.stage.buffers); ++buffer) {
      if (item_of(buffer) != wanted.item) continue;
      ports_.for_each_input(buffer, [&](const View& from, StridedBox part) {
        if (intersect(part, cells)) copy_cells(block.view, from, part, size);
      });
    }
    return block;
  }

  void make_private(SuperItem& block, int item) const {
    if (block.memory.unshared() || is_empty(block.view.box)) return;
    SuperItem copy = fresh(block.view.box, item);
    copy_cells(copy.view, block.view, block.view.box, problem_.element_sizes[item]);
    block = std::move(copy);
  }

  void fill(int index, const Box& cells, int item) {
    const View& view = blocks_[index].view;
    std::byte* const first = address(view, cells.lo, problem_.element_sizes[item]);
    code_.initial(frame_, index, first);
    copy_cells(view, {first, cells, {}}, cells, problem_.element_sizes[item]);
  }

  void prepare(int index) {
    const CoarsePlan::Block& plan = plan_.blocks[index];
    SuperItem& block = blocks_[index];
    if (plan.source.item < 0) {
      block = fresh(cells_of(plan.target), plan.target.item);
      if (!is_empty(block.view.box)) fill(index, block.view.box, plan.target.item);
    }
    for (const Relation& piece : ports_.stage.coarse.missing[choice_.step][index]) {
      piece.scan(Box(block.view.box), [&](const Box& cells) {
        make_private(block, plan.source.item);
        fill(index, cells, plan.source.item);
      });
    }
    if (plan.source.item >= 0 && plan.target.item >= 0) {
      make_private(block, plan.source.item);
      View renamed{block.view.data, cells_of(plan.target), {}};
      for (std::size_t range = 0; range < plan.target.ranged.size(); ++range) {
        renamed.stride[plan.target.ranged[range]] = block.view.stride[plan.source.ranged[range]];
      }
      block.view = renamed;
    }

    const CoarsePlan::Cells& own = plan.target.item >= 0 ? plan.target : plan.source;
    View& seen = views_[index];
    seen.data = block.view.data;
    for (const int axis : own.ranged) {
      const Index shift = constant_part(problem_.plan.items[own.item].indices[axis], problem_.sizes);
      seen.box.lo[seen.box.rank] = block.view.box.lo[axis] + shift;
      seen.box.hi[seen.box.rank] = block.view.box.hi[axis] + shift;
      seen.stride[seen.box.rank++] = std::max<Index>(block.view.stride[axis], 1);
    }
  }

  // Calls visit(block, part) for each written block of the buffer's item that meets `cells`.
  void for_each_written(int buffer, const Box& cells, const auto& visit) const {
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      Box part = cells;
      if (plan_.blocks[index].target.item == item_of(buffer) && intersect(part, blocks_[index].view.box))
        visit(blocks_[index], part);
    }
  }

  [[nodiscard]] SuperItem export_for(int buffer, const Box& request) const {
    const BufferSpace& space = ports_.stage.buffers[buffer];
    const Reducer* reducer = ports_.reducer_of(buffer);
    std::vector<const SuperItem*> written;
    for_each_written(buffer, request, [&](const SuperItem& block, const Box&) { written.push_back(&block); });
    if (reducer == nullptr && written.size() == 1 && contains(written[0]->view.box, request)) {
      return {written[0]->memory, part_of(written[0]->view, request, space.element_size)};
    }

    SuperItem copy = fresh(request, item_of(buffer));
    if (reducer != nullptr) reducer->reset(copy.view.data, static_cast<Index>(volume(request)));
    // A block has one partial value for a cell, however many buffers write it: the first of them gets it.
    for (int other = buffer; other >= 0; --other) {
      if (item_of(other) != item_of(buffer) || (other < buffer && reducer == nullptr)) continue;
      for (const Relation& write : ports_.stage.buffers[other].writes) {
        write.scan(request, ports_.tile.box, {}, [&](const Box& cells) {
          for_each_written(buffer, cells, [&](const SuperItem& block, const Box& part) {
            if (other == buffer) {
              copy_cells(copy.view, block.view, part, space.element_size);
              return;
            }
            reset_cells(copy.view, part, space.element_size, *reducer);
          });
        });
      }
    }
    return copy;
  }

  // What went to an output is read from there, which frees its block. A GPU knows values only by their blocks.
  void hand_on(int buffer) const {
    const std::size_t size = ports_.stage.buffers[buffer].element_size;
    std::vector<View> stored;
    ports_.for_each_output(buffer, [&](const View& into, const StridedBox& cells) {
      for_each_written(buffer, cells.box, [&](const SuperItem& block, const Box& part) {
        if (StridedBox held = cells; intersect(held, part)) copy_cells(into, block.view, held, size);
        if (ports_.run.offload == nullptr && cells.dense()) stored.push_back(part_of(into, part, size));
      });
    });
    Outbox& outbox = ports_.outboxes[buffer];
    merge_requests(outbox.requests);
    for (const Box& request : outbox.requests) {
      const auto found = std::ranges::find_if(stored, [&](const View& view) { return contains(view.box, request); });
      outbox.exports.push_back(found != stored.end() ? SuperItem{{}, *found} : export_for(buffer, request));
    }
  }

  const TilePorts& ports_;
  const Problem& problem_;
  const CoarseChoice& choice_;
  const CoarsePlan& plan_;
  const CoarseCode& code_;
  Pool& pool_;
  std::vector<SuperItem> blocks_;
  std::vector<View> views_;  // As the body sees them.
  CoarseFrame frame_;
};

}  // namespace

void run_coarse_tile(const TilePorts& ports, const CoarseChoice& choice, Pool& pool) {
  CoarseTile(ports, choice, pool).run();
}

}  // namespace cnc
