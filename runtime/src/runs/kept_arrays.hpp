// The state that one segment of a run leaves to the next, and its way to the ranks that then read it.
#pragma once

#include <vector>

#include "io/array.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

// Fresh pages cost as much as several rounds of a stencil, so the arrays of old segments serve again.
class SpareArrays {
 public:
  // Its elements may hold anything.
  HostArray take(ElementType type, std::vector<Index> shape, std::vector<ElementRun> part);

  // Frees those that nothing took since the last call.
  void replace(std::vector<HostArray> arrays) { spare_ = std::move(arrays); }

 private:
  std::vector<HostArray> spare_;
};

// Collective. Fills the part of `into` from the parts of `from`, on whichever rank those lie.
void pass_on(const HostArray& from, const HostArray& into, const Communicator& world);

}  // namespace cnc
