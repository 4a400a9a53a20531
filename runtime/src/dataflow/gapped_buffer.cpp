#include "dataflow/gapped_buffer.hpp"

#include "messages/on_demand.hpp"
#include "storage/rims.hpp"

namespace cnc {
namespace {

constexpr Index local_row = 512;  // The cells that are copied at a time from a block of this rank's.

// A tile asks for single cells at first, and then for ever longer rows. A halo of n cells so takes about 6 sqrt(n)
// questions, and is overshot by about sqrt(n) / 3.
constexpr Index questions_per_cell = 16;
constexpr Index most_questions = 2048;  // After these, the view is taken to read everything.

}  // namespace

void GappedBuffer::mark(const Box& cells, bool value) {
  const View flags{flags_.data(), view_.box, view_.stride};
  Box starts = cells;
  starts.hi[along_] = starts.lo[along_];
  Point start = starts.lo;
  do {
    std::fill_n(reinterpret_cast<bool*>(address(flags, start, sizeof(bool))), extent(cells, along_), value);
  } while (advance(start, starts));
  if (value) filled_.push_back(cells);
}

void GappedBuffer::take(const View& from, const Box& cells) {
  copy_cells(view_, from, cells, element_size_);
  mark(cells, true);
}

void GappedBuffer::lay_out(const Box& cells, int unit_dimension) {
  const double bytes = volume(cells) * static_cast<double>(element_size_);
  if (values_.bytes() < bytes) values_ = ZeroPages(bytes);
  if (flags_.bytes() < volume(cells)) flags_ = ZeroPages(volume(cells));
  present = reinterpret_cast<const bool*>(flags_.data());
  along_ = unit_dimension >= 0 ? unit_dimension : cells.rank - 1;
  view_ = {values_.data(), cells, {}};
  view_.stride[along_] = 1;
  Index count = extent(cells, along_);
  for (int dimension = cells.rank - 1; dimension >= 0; --dimension) {
    if (dimension != along_) view_.stride[dimension] = std::exchange(count, count * extent(cells, dimension));
  }
}

// A block may also cover cells that other tiles made, and holds nothing there.
void GappedBuffer::add_sources(const Delivery& delivery) {
  const TileGraph& graph = ports_->run.graph;
  const ChannelPlan& channel = *graph.problem().channels[delivery.channel].plan;
  const Tiling& tiling = graph.tiling(channel.from_stage);
  Box wanted = delivery.block.view.box;
  if (!intersect(wanted, view_.box)) return;
  const std::size_t first = sources_.size();
  for (const Relation& write : tiling.space().buffers[channel.from_buffer].writes) {
    write.scan(wanted, tiling.points_of(tiling.index(delivery.producer)), {},
               [&](const Box& cells) { sources_.push_back({cells, &delivery}); });
  }
  if (!delivery.withheld) return;
  for_each_block(tiling.space(), delivery.withheld->note, [&](int buffer, const View& block) {
    for (const Source& source : std::span(sources_).subspan(first)) {
      if (Box cells = block.box; buffer == channel.from_buffer && intersect(cells, source.cells)) take(block, cells);
    }
  });
}

void GappedBuffer::open(const TilePorts& ports, int buffer, Buffer& opened) {
  for (const Box& cells : filled_) mark(cells, false);
  filled_.clear();
  sources_.clear();
  questions_ = 0;
  ports_ = &ports;
  const BufferSpace& space = ports.stage.buffers[buffer];
  const Hull read = read_cells(space.reads, ports.tile.box);
  if (!read.any) return;
  element_size_ = space.element_size;
  lay_out(read.box, space.plan->unit_dimension);

  for (const Delivery& delivery : ports.deliveries) {
    if (ports.target(delivery) == buffer) add_sources(delivery);
  }
  ports.for_each_input(buffer, [&](const View& from, const StridedBox& cells) {
    copy_cells(view_, from, cells, element_size_);
    mark(cells.box, true);
  });
  for_each_rim(ports.run.graph.problem(), space.plan->item, read.box, [&](int rim, const Box& cells) {
    fill_rim(ports.run.program, ports.run.arguments, rim, view_, cells, element_size_);
    mark(cells, true);
  });
  static_cast<View&>(opened) = view_;
  opened.fed = false;
  opened.gaps = this;
}

void GappedBuffer::ask(const Source& source, const Box& cell, Index offset) {
  const Withheld& withheld = *source.delivery->withheld;
  OnDemand::Request request{source.delivery->channel, cell, {}, along_};
  Box& row = request.cells;
  if (questions_ >= most_questions || withheld.service.gave_up(request.channel)) {
    row = source.cells;
    request.along = -1;
  } else {
    const auto absent = [&](Index index) {
      return source.cells.lo[along_] <= index && index <= source.cells.hi[along_] &&
             !present[offset + index - cell.lo[along_]];
    };
    const Index reach = questions_++ / questions_per_cell;
    while (row.hi[along_] - cell.lo[along_] < reach && absent(row.hi[along_] + 1)) ++row.hi[along_];
    while (cell.lo[along_] - row.lo[along_] < reach && absent(row.lo[along_] - 1)) --row.lo[along_];
  }
  request.recorded = row;
  for (int dimension = 0; dimension < row.rank; ++dimension) {
    if (dimension == along_ || extent(view_.box, dimension) > 1) continue;
    request.recorded.lo[dimension] = -largest_coordinate;
    request.recorded.hi[dimension] = largest_coordinate;
  }
  for_each_block(ports_->run.graph.problem().stages[withheld.stage], withheld.service.fetch(withheld, request),
                 [&](int /*buffer*/, const View& block) { take(block, block.box); });
}

void GappedBuffer::fill(Index offset) {
  Box cell = view_.box;
  for (int dimension = 0; dimension < cell.rank; ++dimension)
    cell.hi[dimension] = cell.lo[dimension] += offset / view_.stride[dimension] % extent(view_.box, dimension);
  const auto source = std::ranges::find_if(sources_, [&](const Source& each) { return contains(each.cells, cell); });
  if (source == sources_.end()) throw std::logic_error("a view read a cell that no tile delivered");
  if (source->delivery->withheld) {
    ask(*source, cell, offset);
    return;
  }
  cell.lo[along_] -= floor_mod(cell.lo[along_], local_row);
  cell.hi[along_] = cell.lo[along_] + local_row - 1;
  intersect(cell, source->cells);
  take(source->delivery->block.view, cell);
}

}  // namespace cnc
