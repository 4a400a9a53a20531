// Moves a block-cyclic array from one layout to another, among the ranks of an MPI communicator.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <optional>
#include <type_traits>
#include <vector>

#include "cnc/types.hpp"

namespace cnc {

// Blocks of one array axis are dealt in turn along one axis of a grid of ranks.
struct CyclicAxis {
  Index block = 1;
  int ranks = 1;
  int first = 0;  // The grid coordinate that holds the first block.

  // How many of `extent` cells lie at this grid coordinate: ScaLAPACK's numroc.
  [[nodiscard]] Index local_extent(Index extent, int coordinate) const;
  [[nodiscard]] Index global_index(Index local_index, int coordinate) const;
};

// Each rank keeps its cells as ScaLAPACK does: in one array, with the first axis contiguous.
struct BlockCyclic {
  std::vector<CyclicAxis> axes;

  // The rank at each position of the grid, last axis fastest. Empty means 0, 1, 2 and so on.
  std::vector<int> members;

  // This rank's allocated extent on each axis but the last: ScaLAPACK's LLD. Empty means no padding.
  std::vector<Index> leading;

  // Nothing for a rank that is not in the grid.
  [[nodiscard]] std::optional<std::vector<int>> position(int rank) const;
  [[nodiscard]] std::vector<Index> local_shape(const std::vector<Index>& shape, int rank) const;
};

enum class ExchangeMethod {
  automatic,  // The cost model picks either of the others, and may go through layouts in between.
  rounds,
  collective
};

struct RedistributeOptions {
  ExchangeMethod method = ExchangeMethod::automatic;
  std::size_t chunk_bytes = std::size_t{1} << 17;  // Longer messages go in pieces.
};

// What this rank did. The pieces of a message count as one.
struct RedistributeReport {
  int phases = 0;
  int collective_phases = 0;
  Index messages_sent = 0;
  Index bytes_sent = 0;
};

RedistributeReport redistribute_bytes(const std::vector<Index>& shape, std::size_t element_size, const void* source,
                                      const BlockCyclic& from, void* target, const BlockCyclic& to,
                                      MPI_Comm communicator, const RedistributeOptions& options = {});

// Collective. All ranks give the same arguments, but for the two arrays, which must not overlap, and `leading`.
// If any rank's arguments are wrong, all throw std::runtime_error.
template <class T>
RedistributeReport redistribute(const std::vector<Index>& shape, const T* source, const BlockCyclic& from, T* target,
                                const BlockCyclic& to, MPI_Comm communicator, const RedistributeOptions& options = {}) {
  static_assert(std::is_trivially_copyable_v<T>, "elements travel as bytes");
  return redistribute_bytes(shape, sizeof(T), source, from, target, to, communicator, options);
}

}  // namespace cnc
