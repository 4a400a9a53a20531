#include "cuts/window.hpp"

#include "sets/item_indices.hpp"

namespace cnc {
namespace {

double covered_cells(std::vector<Box> boxes) {
  make_disjoint(boxes);
  double cells = 0;
  for (const Box& box : boxes) cells += volume(box);
  return cells;
}

}  // namespace

std::vector<Need> needs_at(const Parts& parts, const Cut& cut, const History& history, const Cut& replayed) {
  const Problem& problem = parts.problem();
  std::vector<Need> needs;
  for (const Link& link : parts.links()) {
    if (link.partial || history.holds(parts, link)) continue;
    const ItemPlan& item = problem.plan.items[link.item];
    for (const Rounds readers : {parts.rest(link.to, cut), Rounds{0, replayed[link.to]}}) {
      if (const std::optional<Ends> ends = parts.between(link, {0, cut[link.from]}, readers))
        needs.push_back({item.name, index_hull(item, problem.sizes, ends->cells)});
    }
  }
  return needs;
}

BytesByItem bytes_left(const Parts& parts, const Window& window, const std::function<bool(const Link&)>& counts) {
  std::map<int, std::vector<Box>> cells;
  for (const Link& link : parts.links()) {
    const std::optional<Ends> ends =
        counts(link) ? parts.between(link, window.fresh(link.from), parts.rest(link.to, window.to)) : std::nullopt;
    if (ends) cells[link.item].push_back(ends->cells);
  }
  BytesByItem bytes;
  for (const auto& [item, boxes] : cells)
    bytes[item] = covered_cells(boxes) * static_cast<double>(parts.problem().element_sizes[item]);
  return bytes;
}

std::vector<double> bytes_given(const Parts& parts, const Window& window) {
  const Problem& problem = parts.problem();
  std::vector<std::vector<Box>> cells(problem.plan.outputs.size());
  for (int stage = 0; stage < std::ssize(problem.stages); ++stage) {
    const int part = parts.of_stage(stage);
    if (part < 0 || window.fresh(part).empty()) continue;
    for (const BufferSpace& buffer : problem.stages[stage].buffers) {
      for (const ArrayUse& use : buffer.outputs) {
        const Hull given = written_cells(use.relations, parts.points(stage, window.fresh(part)));
        if (given.any) cells[use.array].push_back(given.box);
      }
    }
  }
  std::vector<double> bytes(cells.size());
  for (std::size_t output = 0; output < cells.size(); ++output) {
    bytes[output] =
        covered_cells(cells[output]) * static_cast<double>(problem.element_sizes[problem.plan.outputs[output].item]);
  }
  return bytes;
}

double share_done(const Parts& parts, const Cut& cut) {
  double done = 0;
  double all = 0;
  for (int part = 0; part < parts.size(); ++part) {
    all += parts.volume_of(part);
    done += parts.volume_of(part) * static_cast<double>(cut[part]) / static_cast<double>(parts[part].length());
  }
  return done / all;
}

double total_bytes(const BytesByItem& bytes) {
  double total = 0;
  for (const auto& [item, own] : bytes) total += own;
  return total;
}

}  // namespace cnc
