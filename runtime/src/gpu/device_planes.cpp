#include "gpu/device_planes.hpp"

namespace cnc::gpu {

DevicePlanes::DevicePlanes(Residency& residency, Pipeline& pipeline, const Box& cells, int follower, int planes,
                           std::size_t element_size)
    : residency_(residency), pipeline_(pipeline), plane_(cells), follower_(follower), planes_(planes) {
  plane_.lo[follower] = 0;
  plane_.hi[follower] = planes - 1;
  block_ = residency.allocate(plane_, element_size);
  plane_.hi[follower] = 0;
}

// Each plane is dense, so that a warp's accesses coalesce.
View DevicePlanes::around(Index wave) const {
  View view = dense_view(residency_.use(block_).data, plane_);
  view.stride[follower_] = static_cast<Index>(volume(plane_));
  view.box.lo[follower_] = wave - floor_mod(wave, planes_);
  view.box.hi[follower_] = view.box.lo[follower_] + planes_ - 1;
  return view;
}

void DevicePlanes::move(std::span<const DeviceBlock> blocks, Index wave, bool loading) const {
  for (const DeviceBlock& block : blocks) {
    Box cells = plane_;
    cells.lo[follower_] = cells.hi[follower_] = wave;
    if (!intersect(cells, block.box)) continue;
    const View inside = around(wave);
    const View outside = residency_.use(block);
    pipeline_.copy(loading ? inside : outside, loading ? outside : inside, cells, block.element_size);
  }
}

}  // namespace cnc::gpu
