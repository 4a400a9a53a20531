// The rims of a plain plan at one set of sizes, and their values.
#pragma once

#include "sets/problem.hpp"
#include "storage/super_item.hpp"

namespace cnc {

// Calls visit(rim, cells) for the parts of the item's rims that lie in the box.
void for_each_rim(const Problem& problem, int item, const Box& box, const std::function<void(int, const Box&)>& visit);

// Gives the cells the rim's `else` value.
void fill_rim(const Program& program, const Arguments& arguments, int rim, const View& into, const Box& cells,
              std::size_t element_size);

}  // namespace cnc
