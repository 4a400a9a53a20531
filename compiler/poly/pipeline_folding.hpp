// Folds the blocks of a pipeline, in which one tile loads while the one before computes and a third stores.
#pragma once

#include "poly/isl.hpp"

namespace cncc::poly {

enum class Phase { load, compute, store };

// Each tile has a block that is written in one phase and last read in another. Returns how many cells they fold to:
// tiles that far apart can use the same memory, whichever of the overlapped phases runs first.
int fold_pipeline(isl::ctx context, Phase written, Phase last_read);

}  // namespace cncc::poly
