#include "dataflow/task.hpp"

namespace cnc {

Face::Face(const Delivery& delivery, const Tile& reader)
    : channel(delivery.channel),
      back(reader.number - delivery.producer),
      view{nullptr, uniform_box(reader.box.rank, 0, 0), delivery.block.view.stride} {
  for (int axis = 0; axis < view.box.rank; ++axis) {
    view.box.lo[axis] = delivery.block.view.box.lo[axis] - reader.box.lo[axis];
    view.box.hi[axis] = delivery.block.view.box.hi[axis] - reader.box.lo[axis];
  }
}

bool Face::describes(const Delivery& delivery, const Tile& reader) const {
  if (delivery.channel != channel || reader.number - delivery.producer != back) return false;
  const View& given = delivery.block.view;
  for (int axis = 0; axis < view.box.rank; ++axis) {
    const Index corner = reader.box.lo[axis];
    if (given.box.lo[axis] != corner + view.box.lo[axis] || given.box.hi[axis] != corner + view.box.hi[axis] ||
        (given.stride[axis] != view.stride[axis] && extent(view.box, axis) > 1)) {
      return false;
    }
  }
  return true;
}

void Task::spell_out() {
  for (Handover& handover : handovers) {
    const Face& face = *handover.face;
    View view = face.view;
    view.data = handover.data;
    for (int axis = 0; axis < view.box.rank; ++axis) {
      view.box.lo[axis] += tile.box.lo[axis];
      view.box.hi[axis] += tile.box.lo[axis];
    }
    deliveries.push_back({{std::move(handover.memory), view}, face.channel, tile.number - face.back});
  }
  handovers.clear();
}

}  // namespace cnc
