#include <fmt/format.h>

#include "dataflow/step_errors.hpp"
#include "gpu/device_tile.hpp"

namespace cnc::gpu {
namespace {

// Dense blocks are row-major over the ranged dimensions, since the others have one cell.
class DeviceCoarseTile {
 public:
  DeviceCoarseTile(DevicePorts& ports, const CoarseChoice& choice)
      : ports_(ports),
        host_(ports.host()),
        problem_(host_.run.graph.problem()),
        residency_(ports.residency()),
        choice_(choice),
        plan_(host_.stage.plan->coarse.steps[choice.step]),
        code_(host_.run.stages[host_.tile.stage].coarse[choice.step]),
        views_(plan_.blocks.size()),
        frame_{{&host_.run.arguments, choice.bounds.data(), views_.data()}, ports.pipeline().compute_stream()} {}

  void queue() {
    for (const CoarsePlan::Block& block : plan_.blocks) blocks_.push_back(open(block));
    residency_.release(host_.deliveries);  // Only now is it known who else holds a block.
    for (int index = 0; index < std::ssize(blocks_); ++index) prepare(index);

    ports_.pipeline().begin_compute();
    for (std::size_t index = 0; index < blocks_.size(); ++index) views_[index] = view_for_body(index);
    call([&] { code_.run(frame_); });

    for (int buffer = 0; buffer < std::ssize(host_.stage.buffers); ++buffer) {
      std::vector<DeviceBlock> made;
      for (std::size_t index = 0; index < blocks_.size(); ++index) {
        if (plan_.blocks[index].target.item == host_.stage.buffers[buffer].plan->item) made.push_back(blocks_[index]);
      }
      ports_.hand_on(buffer, made);
    }
  }

 private:
  void call(const std::function<void()>& users_code) const {
    try {
      users_code();
    } catch (...) {
      rethrow_from(fmt::format("coarse ({}) on the GPU", host_.stage.plan->steps.front()));
    }
  }

  // Over the item's own indices in the ranged positions.
  [[nodiscard]] View view_for_body(std::size_t index) const {
    const CoarsePlan::Block& plan = plan_.blocks[index];
    const CoarsePlan::Cells& own = plan.target.item < 0 ? plan.source : plan.target;
    const View cells = residency_.use(blocks_[index]);
    View view{cells.data, uniform_box(static_cast<int>(own.ranged.size()), 0, 0), {}};
    for (int range = 0; range < view.box.rank; ++range) {
      const int axis = own.ranged[range];
      view.box.lo[range] =
          cells.box.lo[axis] + constant_part(problem_.plan.items[own.item].indices[axis], problem_.sizes);
      view.box.hi[range] = view.box.lo[range] + extent(cells.box, axis) - 1;
      view.stride[range] = std::max<Index>(cells.stride[axis], 1);
    }
    return view;
  }

  [[nodiscard]] Box cells_of(const CoarsePlan::Cells& cells) const {
    return block_cells(cells, problem_.sizes, choice_.bounds);
  }

  [[nodiscard]] DeviceBlock open(const CoarsePlan::Block& block) const {
    const int item = block.source.item;
    if (item < 0) return residency_.allocate(cells_of(block.target), problem_.element_sizes[block.target.item]);
    DevicePorts::Sources sources;
    for (int buffer = 0; buffer < std::ssize(host_.stage.buffers); ++buffer) {
      if (host_.stage.buffers[buffer].plan->item == item) ports_.add_sources(buffer, sources);
    }
    return ports_.borrow(sources, cells_of(block.source), problem_.element_sizes[item]);
  }

  void make_private(DeviceBlock& block) const {
    if (block.memory.use_count() == 1 && !is_pending(block.memory->usage.stored)) return;
    DeviceBlock copy = residency_.allocate(block.box, block.element_size);
    ports_.pipeline().copy(residency_.use(copy), residency_.use(block), block.box, block.element_size);
    block = std::move(copy);
  }

  void fill(int index, const Box& cells) {
    DeviceBlock& block = blocks_[index];
    make_private(block);
    const SuperItem initial = residency_.allocate_on_host({}, block.element_size);
    call([&] { code_.initial(frame_, index, initial.view.data); });
    const DeviceBlock cell = residency_.upload({}, block.element_size, std::array{Piece{initial.view, {}}});
    ports_.pipeline().copy(residency_.use(block), {residency_.use(cell).data, cells, {}}, cells, block.element_size);
  }

  void prepare(int index) {
    const CoarsePlan::Block& plan = plan_.blocks[index];
    DeviceBlock& block = blocks_[index];
    if (plan.source.item < 0 && volume(block.box) > 0) fill(index, block.box);
    for (const Relation& piece : host_.stage.coarse.missing[choice_.step][index])
      piece.scan(Box(block.box), [&](const Box& cells) { fill(index, cells); });
    if (plan.target.item < 0) return;
    make_private(block);
    block.box = cells_of(plan.target);
  }

  DevicePorts& ports_;
  const TilePorts& host_;
  const Problem& problem_;
  Residency& residency_;
  const CoarseChoice& choice_;
  const CoarsePlan& plan_;
  const CoarseCode& code_;
  std::vector<DeviceBlock> blocks_;
  std::vector<View> views_;  // As the body sees them.
  StreamFrame frame_;
};

}  // namespace

void queue_coarse_tile(DevicePorts& ports, const CoarseChoice& choice) { DeviceCoarseTile(ports, choice).queue(); }

}  // namespace cnc::gpu
