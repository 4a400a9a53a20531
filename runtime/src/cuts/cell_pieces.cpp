#include "cuts/cell_pieces.hpp"

#include "sets/item_indices.hpp"

namespace cnc {
namespace {

void add_to_group(CellPieces piece, std::vector<CellPieces>& groups) {
  for (CellPieces& group : groups) {
    Hull both{group.indices, true};
    both.add(piece.indices);
    if (volume(both.box) > 2 * (volume(group.indices) + volume(piece.indices))) continue;
    group.indices = both.box;
    group.cells.push_back(std::move(piece.cells.front()));
    return;
  }
  groups.push_back(std::move(piece));
}

}  // namespace

// The reads of a stencil differ only at their edges. So what fills a box is taken out of the smaller relations.
std::vector<CellPieces> grouped_cells(const Problem& problem, int item, std::vector<Relation> relations) {
  std::ranges::stable_sort(relations, std::greater(), [](const Relation& each) { return volume(each.bounds().cells); });
  std::vector<CellPieces> groups;
  std::vector<Box> filled;
  const auto add = [&](const Relation& relation) {
    Hull cells;
    Hull indices;
    double count = 0;
    relation.scan_strided(relation.bounds().cells, [&](const StridedBox& some) {
      cells.add(some.box);
      indices.add(index_hull(problem.plan.items[item], problem.sizes, some.box));
      count += volume(some.packed());
    });
    if (!cells.any) return;
    Polytope polytope{.variables = cells.box.rank};
    if (count == volume(cells.box)) {
      filled.push_back(cells.box);
    } else {
      polytope = relation.cell_polytope(problem.sizes.size());
    }
    for (int axis = 0; axis < cells.box.rank; ++axis)
      bound_variable(polytope, axis, {cells.box.lo[axis], cells.box.hi[axis]}, problem.sizes.size());
    add_to_group({{std::move(polytope)}, indices.box}, groups);
  };

  for (const Relation& relation : relations) {
    std::vector<Box> boxes{relation.bounds().cells};
    for (const Box& hole : filled) subtract(boxes, hole);
    for (const Box& box : boxes) {
      if (const auto part = relation.within({box, relation.bounds().writer, relation.bounds().reader})) add(*part);
    }
  }
  return groups;
}

Region united_cells(const Problem& problem, int item, std::vector<Relation> relations) {
  Region all;
  for (CellPieces& group : grouped_cells(problem, item, std::move(relations)))
    std::ranges::move(group.cells, std::back_inserter(all));
  return all;
}

}  // namespace cnc
