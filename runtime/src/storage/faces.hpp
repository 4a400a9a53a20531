// Chooses the blocks in which the faces of a folded buffer leave their tile.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "storage/super_item.hpp"

namespace cnc {

// As merge_requests, but a request much smaller than the box around it keeps a box of its own, later in the list. The
// reader of a corner then does not hold on to a whole face.
void separate_faces(std::vector<Box>& requests);

// A block for `cells` in the memory of a face that the tile loads, if that is a near fit and nobody else holds it.
// Each cell lies over one of the same wave or an earlier one, which is loaded before the cell is stored.
std::optional<SuperItem> over_loaded_face(const SuperItem& face, const Box& cells, std::span<const Index> wave);

}  // namespace cnc
