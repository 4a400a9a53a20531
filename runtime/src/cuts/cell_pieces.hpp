// The cells of several relations as the pieces of an array, with few of them listed twice.
#pragma once

#include <vector>

#include "sets/problem.hpp"

namespace cnc {

struct CellPieces {
  Region cells;
  Box indices;  // Around them, over the item's own indices.
};

// Exactly the cells of the relations. Those that lie near each other are in one group, so that no box around a group is
// mostly empty where the item keeps, say, its first round and its last.
std::vector<CellPieces> grouped_cells(const Problem& problem, int item, std::vector<Relation> relations);

// The same with no groups.
Region united_cells(const Problem& problem, int item, std::vector<Relation> relations);

}  // namespace cnc
