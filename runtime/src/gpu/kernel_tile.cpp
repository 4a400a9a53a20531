#include <climits>

#include "gpu/device_planes.hpp"
#include "gpu/device_sums.hpp"
#include "gpu/device_tile.hpp"
#include "model/errors.hpp"

namespace cnc::gpu {
namespace {

class KernelTile {
 public:
  KernelTile(DevicePorts& ports, const Code& code, const LoadedStage& loaded)
      : ports_(ports),
        residency_(ports.residency()),
        stage_(ports.host().stage),
        tile_(ports.host().tile.box),
        loaded_(loaded),
        sweep_(loaded.sweep),
        shape_(loaded.shape),
        folds_(count_folds(sweep_, shape_)),
        sums_(ports, loaded),
        blocks_(stage_.buffers.size()),
        buffers_(stage_.buffers.size() + loaded.terms.size() + 1),
        pass_ports_(2 * sweep_.ports() * sweep_.folds + 1),
        parameters_(ceil_div(static_cast<Index>(code.parameter_bytes), sizeof(std::max_align_t))) {
    code.write_parameters(ports.host().run.arguments, parameters_.data());
  }

  void queue() {
    for (int buffer = 0; buffer < std::ssize(blocks_); ++buffer) {
      DevicePorts::Sources sources;
      ports_.add_sources(buffer, sources);
      if (Fold* fold = fold_of(buffer)) {
        open_loads(*fold, sources, element_size(buffer));
      } else {
        open_whole(buffer, sources);
      }
    }
    residency_.release(ports_.host().deliveries);
    for (int buffer = 0; buffer < std::ssize(blocks_); ++buffer) {
      if (Fold* fold = fold_of(buffer)) open_stores(*fold, buffer);
    }
    for (int fold = 0; fold < std::ssize(folds_); ++fold) open_scratch(fold);
    for (const int buffer : loaded_.terms) terms_.push_back(residency_.allocate(tile_, element_size(buffer)));

    ports_.pipeline().begin_compute();
    shape_.by_passes ? queue_passes() : queue_waves();
    sums_.add_terms(buffers_.data(), parameters_.data());

    for (int buffer = 0; buffer < std::ssize(blocks_); ++buffer) {
      if (const Fold* fold = fold_of(buffer)) {
        ports_.hand_on(buffer, fold->stores);
      } else if (blocks_[buffer].memory && !stage_.buffers[buffer].plan->writes.empty()) {
        ports_.hand_on(buffer, {&blocks_[buffer], 1});
      }
    }
  }

 private:
  struct Fold {
    std::vector<DeviceBlock> loads;
    std::vector<DeviceBlock> stores;
    std::array<DeviceBlock, 2> carried;  // The last planes of the pass before, and of this one.
    std::optional<DevicePlanes> planes;  // If the tile runs by waves.
    bool loads_afterwards = false;
  };

  [[nodiscard]] std::size_t element_size(int buffer) const { return stage_.buffers[buffer].element_size; }

  Fold* fold_of(int buffer) {
    for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
      if (sweep_.folded[fold] == buffer) return &folds_[fold];
    }
    return nullptr;
  }

  [[nodiscard]] Index wave_of(const Point& point) const {
    Index wave = sweep_.follower < 0 ? 0 : point[sweep_.follower];
    for (int axis = 0; axis < sweep_.rank; ++axis) wave += sweep_.skew[axis] * point[sweep_.axes[axis]];
    return wave;
  }

  [[nodiscard]] Box with_halo() const {
    Box cells = tile_;
    for (int axis = 0; axis < cells.rank; ++axis) cells.lo[axis] -= sweep_.halo[axis];
    return cells;
  }

  void open_whole(int buffer, const DevicePorts::Sources& sources) {
    const BufferSpace& space = stage_.buffers[buffer];
    Hull cells = written_cells(space.writes, tile_);
    for (const Box& request : ports_.host().outboxes[buffer].requests) cells.add(request);
    for (const DevicePorts::Source& source : sources) cells.add(source.box);
    for (const int index : stage_.incoming) {
      const Channel& channel = ports_.host().run.graph.problem().channels[index];
      const bool own = channel.plan->to_buffer == buffer && channel.plan->from_stage == ports_.host().tile.stage;
      const Hull fed = own ? TileGraph::carried(channel, tile_, tile_) : Hull{};
      if (fed.any) cells.add(fed.box);
      buffers_[buffer].fed = buffers_[buffer].fed || fed.any;
    }
    if (!cells.any) return;
    // As on the CPU, a lone partial value is its own total.
    if (ports_.host().reducer_of(buffer) != nullptr && sources.size() != 1) {
      blocks_[buffer] = sums_.gather(buffer, sources, cells.box);
      return;
    }
    const bool only_read = space.plan->writes.empty() && !buffers_[buffer].fed;
    blocks_[buffer] = only_read ? ports_.borrow(sources, cells.box, space.element_size)
                                : ports_.gather(sources, cells.box, space.element_size);
  }

  // Disjoint blocks: one for the halo below each tiled axis, and one for what the tile's box holds of others' cells.
  void open_loads(Fold& fold, const DevicePorts::Sources& sources, std::size_t size) const {
    const auto add = [&](const Box& region) {
      Hull hull;
      for (const DevicePorts::Source& source : sources) {
        if (Box cells = source.box; intersect(cells, region)) hull.add(cells);
      }
      if (hull.any) fold.loads.push_back(ports_.borrow(sources, hull.box, size));
    };
    Box rest = with_halo();
    for (int axis = stage_.sequential; axis < rest.rank; ++axis) {
      Box face = rest;
      face.hi[axis] = tile_.lo[axis] - 1;
      add(face);
      rest.lo[axis] = tile_.lo[axis];
    }
    add(rest);
  }

  // One block for what is wanted of each upper face, and one for all else.
  void open_stores(Fold& fold, int buffer) const {
    std::array<Hull, max_axes + 1> hulls{};
    for (Box cells : ports_.wanted(buffer)) {
      if (!intersect(cells, tile_)) continue;
      int face = stage_.sequential;
      while (face < tile_.rank && cells.lo[face] <= tile_.hi[face] - sweep_.halo[face]) ++face;
      hulls[face].add(cells);
    }
    for (const Hull& hull : hulls) {
      if (hull.any) fold.stores.push_back(residency_.allocate(hull.box, element_size(buffer)));
    }
  }

  void open_scratch(int index) {
    Fold& fold = folds_[index];
    const int buffer = sweep_.folded[index];
    if (!shape_.by_passes) {
      // A block inside the tile may hold anything where the tile makes the cell itself, and so must be loaded first.
      fold.loads_afterwards = sweep_.in_place[index] && std::ranges::none_of(fold.loads, [&](const DeviceBlock& block) {
                                return overlap(block.box, tile_);
                              });
      fold.planes.emplace(residency_, ports_.pipeline(), with_halo(), sweep_.follower,
                          sweep_.planes[index] - (fold.loads_afterwards ? 1 : 0), element_size(buffer));
      return;
    }
    if (sweep_.reach == 0 || wave_of(tile_.hi) - wave_of(tile_.lo) < shape_.depth) return;
    Box planes = uniform_box(sweep_.rank + 1, 1, sweep_.reach);
    for (int axis = 0; axis < sweep_.rank; ++axis) planes.hi[axis + 1] = extent(tile_, sweep_.axes[axis]);
    for (DeviceBlock& block : fold.carried) block = residency_.allocate(planes, element_size(buffer));
  }

  [[nodiscard]] Port port_over(const Box& box) const {
    Port port{.follower_lo = box.lo[sweep_.follower], .follower_hi = box.hi[sweep_.follower]};
    for (int axis = 0; axis < sweep_.rank; ++axis) {
      port.lo[axis] = box.lo[sweep_.axes[axis]];
      port.hi[axis] = box.hi[sweep_.axes[axis]];
    }
    return port;
  }

  // The block's cells on the waves from `first` to `last`.
  [[nodiscard]] Port block_port(const DeviceBlock& block, Index first, Index last) const {
    const View view = residency_.use(block);
    Port port = port_over(block.box);
    port.data = view.data;
    port.first_wave = std::max(first, wave_of(block.box.lo));
    port.last_wave = std::min(last, wave_of(block.box.hi));
    port.wave_stride = view.stride[sweep_.follower];
    port.offset = (port.first_wave - wave_of(block.box.lo)) * port.wave_stride;
    for (int axis = 0; axis < sweep_.rank; ++axis)
      port.stride[axis] = view.stride[sweep_.axes[axis]] - sweep_.skew[axis] * port.wave_stride;
    return port;
  }

  // The tile's own cells on the planes that the wave `next` reads.
  [[nodiscard]] Port carried_port(const DeviceBlock& planes, Index next) const {
    if (!planes.memory || next <= wave_of(tile_.lo) || next > wave_of(tile_.hi)) return {};
    const View view = residency_.use(planes);
    Port port = port_over(tile_);
    port.data = view.data;
    port.first_wave = next - sweep_.reach;
    port.last_wave = next - 1;
    port.wave_stride = view.stride[0];
    std::copy_n(view.stride.begin() + 1, sweep_.rank, port.stride.begin());
    return port;
  }

  void aim_ports(Index first, Index last) {
    auto start = pass_ports_.begin();
    for (Fold& fold : folds_) {
      auto next = std::exchange(start, start + sweep_.ports());
      *next++ = carried_port(fold.carried[0], first);
      for (const DeviceBlock& block : fold.loads)
        *next++ = block_port(block, contains(tile_, block.box) ? first : first - sweep_.reach, last);
      next = std::exchange(start, start + sweep_.ports());
      *next++ = carried_port(fold.carried[1], last + 1);
      for (const DeviceBlock& block : fold.stores) *next++ = block_port(block, first, last);
      std::swap(fold.carried[0], fold.carried[1]);
    }
  }

  // Blocks cover those positions at which the tile has a cell on one of the waves.
  unsigned lay_out_blocks(Launch& launch, Index first, Index last) const {
    double blocks = 1;
    for (int axis = 0; axis < sweep_.rank; ++axis) {
      Index lo = tile_.lo[sweep_.axes[axis]];
      Index hi = tile_.hi[sweep_.axes[axis]];
      if (sweep_.skew[axis] != 0)
        std::tie(lo, hi) =
            std::pair(std::max(lo, hi - (wave_of(tile_.hi) - first)), std::min(hi, lo + (last - wave_of(tile_.lo))));
      const Index count = ceil_div(hi - lo + 1, shape_.extent[axis] - shape_.overlap[axis]);
      launch.origin[axis] = lo;
      launch.blocks[axis] = static_cast<unsigned>(count);
      blocks *= static_cast<double>(count);
    }
    if (blocks > INT_MAX) throw RunError("a tile has more thread blocks than a GPU can start; give a smaller --tile");
    return static_cast<unsigned>(blocks);
  }

  void launch(Index first, Index last) {
    Launch launch{.tile = tile_, .first_wave = first, .last_wave = last, .fault = &ports_.pipeline().fault()};
    const unsigned blocks = lay_out_blocks(launch, shape_.by_passes ? first - sweep_.reach : first, last);
    for (int buffer = 0; buffer < std::ssize(blocks_); ++buffer) {
      View& view = buffers_[buffer];
      if (blocks_[buffer].memory) view = residency_.use(blocks_[buffer]);
      if (const Fold* fold = fold_of(buffer); fold != nullptr && fold->planes) view = fold->planes->around(first);
    }
    for (std::size_t term = 0; term < terms_.size(); ++term)
      static_cast<View&>(buffers_[blocks_.size() + term]) = residency_.use(terms_[term]);
    std::array<void*, 4> arguments{&launch, buffers_.data(), pass_ports_.data(), parameters_.data()};
    for (; launch.statement < (shape_.by_passes ? 1 : sweep_.statements); ++launch.statement)
      ports_.pipeline().launch(loaded_.kernel, blocks, shape_.shared_bytes, arguments.data());
  }

  void queue_passes() {
    const Index end = wave_of(tile_.hi);
    for (Index first = wave_of(tile_.lo); first <= end; first += shape_.depth) {
      const Index last = std::min(first + shape_.depth - 1, end);
      aim_ports(first, last);
      launch(first, last);
    }
  }

  void queue_waves() {
    const Index first = wave_of(tile_.lo);
    for (Index wave = first - sweep_.reach; wave <= wave_of(tile_.hi); ++wave) {
      for (const Fold& fold : folds_) {
        if (!fold.loads_afterwards) fold.planes.value().load(fold.loads, wave);
      }
      if (wave >= first) launch(wave, wave);
      for (const Fold& fold : folds_) {
        if (fold.loads_afterwards) fold.planes.value().load(fold.loads, wave);
        fold.planes.value().store(fold.stores, wave);
      }
    }
  }

  DevicePorts& ports_;
  Residency& residency_;
  const StageSpace& stage_;
  const Box& tile_;
  const LoadedStage& loaded_;
  const Sweep& sweep_;
  const BlockShape& shape_;
  std::vector<Fold> folds_;
  DeviceSums sums_;
  std::vector<DeviceBlock> blocks_;  // Of the buffers that are not folded.
  std::vector<DeviceBlock> terms_;
  std::vector<Buffer> buffers_;  // Both, as the kernel sees them.
  std::vector<Port> pass_ports_;
  std::vector<std::max_align_t> parameters_;
};

}  // namespace

void queue_kernel_tile(DevicePorts& ports, const Code& code, const LoadedStage& loaded) {
  KernelTile(ports, code, loaded).queue();
}

}  // namespace cnc::gpu
