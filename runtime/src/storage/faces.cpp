#include "storage/faces.hpp"

namespace cnc {

void separate_faces(std::vector<Box>& requests) {
  std::vector<Box> corners = requests;
  merge_requests(requests);
  std::erase_if(corners, [&](const Box& corner) {
    return std::ranges::none_of(
        requests, [&](const Box& face) { return contains(face, corner) && 8 * volume(corner) <= volume(face); });
  });
  constexpr std::size_t most_corners = 16;  // Each is one more block to fill, plane by plane.
  if (corners.size() > most_corners) return;
  std::ranges::stable_sort(corners, std::greater(), [](const Box& corner) { return volume(corner); });
  requests.insert(requests.end(), corners.begin(), corners.end());
}

std::optional<SuperItem> over_loaded_face(const SuperItem& face, const Box& cells, std::span<const Index> wave) {
  const Box& old = face.view.box;
  if (!face.memory.unshared() || 2 * volume(cells) < volume(old)) return std::nullopt;
  Index waves_later = 0;
  for (int axis = 0; axis < cells.rank; ++axis) {
    if (extent(cells, axis) > extent(old, axis)) return std::nullopt;
    waves_later += wave[axis] * (cells.lo[axis] - old.lo[axis]);
  }
  if (waves_later < 0) return std::nullopt;
  return SuperItem{face.memory, {face.view.data, cells, face.view.stride}};
}

}  // namespace cnc
