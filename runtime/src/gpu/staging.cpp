#include "gpu/staging.hpp"

#include <future>

#include "storage/super_item.hpp"

namespace cnc::gpu {
namespace {

// Boxes of at most `most` cells, each of which is contiguous in a dense block.
std::vector<Box> contiguous_parts(const Box& box, Index most) {
  int axis = box.rank - 1;
  for (; axis >= 0 && extent(box, axis) <= most; --axis) most /= extent(box, axis);
  if (axis < 0) return {box};

  std::vector<Box> parts;
  Box outer = box;
  outer.rank = axis;
  Point index = box.lo;
  do {
    Box part = box;
    std::copy_n(index.begin(), axis, part.lo.begin());
    std::copy_n(index.begin(), axis, part.hi.begin());
    for (; part.lo[axis] <= box.hi[axis]; part.lo[axis] += most) {
      part.hi[axis] = std::min(part.lo[axis] + most - 1, box.hi[axis]);
      parts.push_back(part);
    }
  } while (advance(index, outer));
  return parts;
}

}  // namespace

View dense_view(std::byte* data, const Box& box) {
  View view{data, box, {}};
  for (Index axis = box.rank - 1, stride = 1; axis >= 0; stride *= extent(box, static_cast<int>(axis--)))
    view.stride[axis] = stride;
  return view;
}

Staging::Staging(const Driver& driver, const StagingSettings& settings)
    : driver_(driver), settings_(settings), stream_(driver.stream()) {
  for (int lane = 0; lane < settings.lanes; ++lane)
    lanes_.push_back({driver.pinned_memory(settings.lane_bytes), driver.event()});
}

void Staging::for_each_chunk(const View& on_device, std::size_t element_size, std::span<const Piece> pieces,
                             const std::function<void(const Lane&, const Chunk&)>& move) {
  std::vector<Box> parts = contiguous_parts(on_device.box, static_cast<Index>(settings_.lane_bytes / element_size));
  std::erase_if(parts, [&](const Box& part) {
    return std::ranges::none_of(pieces, [&](const Piece& piece) { return overlap(part, piece.cells); });
  });
  const std::size_t workers = std::min(lanes_.size(), parts.size());
  const std::size_t first_lane = std::exchange(next_lane_, next_lane_ + workers);
  const auto work = [&](std::size_t worker) {
    driver_.select(settings_.device);
    const Lane& lane = lanes_[(first_lane + worker) % lanes_.size()];
    for (std::size_t next = worker; next < parts.size(); next += workers) {
      const Chunk chunk{dense_view(static_cast<std::byte*>(lane.buffer.get()), parts[next]),
                        address(on_device, parts[next].lo, element_size),
                        static_cast<std::size_t>(volume(parts[next])) * element_size};
      move(lane, chunk);
      bytes_moved_ += static_cast<Index>(chunk.bytes);
    }
  };

  // Not oneTBB's threads: the engine's workers hold all of those.
  std::vector<std::future<void>> others;
  for (std::size_t worker = 1; worker < workers; ++worker)
    others.push_back(std::async(std::launch::async, work, worker));
  work(0);
  for (std::future<void>& other : others) other.get();
}

void Staging::upload(const View& into, std::size_t element_size, std::span<const Piece> pieces) {
  for_each_chunk(into, element_size, pieces, [&](const Lane& lane, const Chunk& chunk) {
    driver_.wait(lane.copied);
    for (const Piece& piece : pieces) {
      if (Box cells = piece.cells; intersect(cells, chunk.staged.box))
        copy_cells(chunk.staged, piece.view, cells, element_size);
    }
    driver_.copy(chunk.on_device, chunk.staged.data, chunk.bytes, stream_);
    driver_.record(lane.copied, stream_);
  });
}

void Staging::download(const View& from, std::size_t element_size, std::span<const Piece> pieces) {
  for_each_chunk(from, element_size, pieces, [&](const Lane& lane, const Chunk& chunk) {
    driver_.copy(chunk.staged.data, chunk.on_device, chunk.bytes, stream_);
    driver_.record(lane.copied, stream_);
    driver_.wait(lane.copied);
    for (const Piece& piece : pieces) {
      if (Box cells = piece.cells; intersect(cells, chunk.staged.box))
        copy_cells(piece.view, chunk.staged, cells, element_size);
    }
  });
}

}  // namespace cnc::gpu
