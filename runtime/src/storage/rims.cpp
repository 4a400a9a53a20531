#include "storage/rims.hpp"

namespace cnc {

void for_each_rim(const Problem& problem, int item, const Box& box, const std::function<void(int, const Box&)>& visit) {
  for (int rim = 0; rim < std::ssize(problem.rim_cells); ++rim) {
    if (problem.plan.rims[rim].item != item) continue;
    for (const Relation& piece : problem.rim_cells[rim]) {
      if (overlap(box, piece.bounds().cells)) piece.scan(box, [&](const Box& cells) { visit(rim, cells); });
    }
  }
}

void fill_rim(const Program& program, const Arguments& arguments, int rim, const View& into, const Box& cells,
              std::size_t element_size) {
  program.rim_values[rim](arguments, address(into, cells.lo, element_size));
  spread_first_cell(into, cells, element_size);
}

}  // namespace cnc
