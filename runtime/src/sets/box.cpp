#include "sets/box.hpp"

namespace cnc {
namespace {

constexpr std::size_t most_compared = 48;  // Comparing more boxes in pairs would cost more than their hull.

// Appends what is left of `box` outside `hole`.
void add_outside(Box box, const Box& hole, std::vector<Box>& rest) {
  if (Box common = box; !intersect(common, hole)) {
    rest.push_back(box);
    return;
  }
  for (int axis = 0; axis < box.rank; ++axis) {
    if (box.lo[axis] < hole.lo[axis]) {
      rest.emplace_back(box).hi[axis] = hole.lo[axis] - 1;
      box.lo[axis] = hole.lo[axis];
    }
    if (box.hi[axis] > hole.hi[axis]) {
      rest.emplace_back(box).lo[axis] = hole.hi[axis] + 1;
      box.hi[axis] = hole.hi[axis];
    }
  }
}

}  // namespace

void subtract(std::vector<Box>& boxes, const Box& hole) {
  std::vector<Box> rest;
  for (const Box& box : boxes) add_outside(box, hole, rest);
  boxes = std::move(rest);
}

bool adjoin(const Box& a, const Box& b) {
  int differing = 0;
  for (int axis = 0; axis < a.rank; ++axis) {
    if (a.lo[axis] > b.hi[axis] + 1 || b.lo[axis] > a.hi[axis] + 1) return false;
    differing += a.lo[axis] != b.lo[axis] || a.hi[axis] != b.hi[axis] ? 1 : 0;
  }
  return differing <= 1;
}

void merge_requests(std::vector<Box>& boxes) {
  if (boxes.size() <= 1) return;
  Hull hull;
  for (const Box& box : boxes) hull.add(box);

  std::size_t kept = 0;
  for (std::size_t next = 0; next < boxes.size() && kept <= most_compared; ++next) {
    const Box box = boxes[next];
    const auto first = boxes.begin();
    const auto last = first + static_cast<std::ptrdiff_t>(kept);
    if (std::any_of(first, last, [&](const Box& other) { return contains(other, box); })) continue;
    kept = std::remove_if(first, last, [&](const Box& other) { return contains(box, other); }) - first;
    boxes[kept++] = box;
  }
  boxes.resize(kept);

  double total = 0;
  for (const Box& box : boxes) total += volume(box);
  if (kept > most_compared || total >= volume(hull.box)) boxes.assign(1, hull.box);
}

void make_disjoint(std::vector<Box>& boxes) {
  merge_requests(boxes);
  std::vector<Box> disjoint;
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    std::vector<Box> parts{boxes[index]};
    for (std::size_t earlier = 0; earlier < index; ++earlier) subtract(parts, boxes[earlier]);
    disjoint.insert(disjoint.end(), parts.begin(), parts.end());
  }
  boxes = std::move(disjoint);
}

}  // namespace cnc
