// Moves pieces of dense arrays between ranks, one pair of ranks at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "model/element_run.hpp"
#include "mpi/check.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

using Pieces = std::vector<ElementRun>;

// Sends to one rank while receiving from another.
template <class T>
std::vector<T> pass_along(const std::vector<T>& sent, int to, int from, const Communicator& world) {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;  // MPI counts in `int`.
  const std::uint64_t sent_count = sent.size();
  std::uint64_t count = 0;
  check_mpi(MPI_Sendrecv(&sent_count, 1, MPI_UINT64_T, to, 0, &count, 1, MPI_UINT64_T, from, 0, world.handle(),
                         MPI_STATUS_IGNORE));

  std::vector<T> received(count);
  std::vector<MPI_Request> requests;
  const auto post = [&](auto start, auto bytes, int peer) {
    for (std::size_t done = 0; done < bytes.size(); done += most_bytes) {
      check_mpi(start(&bytes[done], static_cast<int>(std::min(most_bytes, bytes.size() - done)), MPI_BYTE, peer, 0,
                      world.handle(), &requests.emplace_back()));
    }
  };
  post(MPI_Irecv, std::as_writable_bytes(std::span(received)), from);
  post(MPI_Isend, std::as_bytes(std::span(sent)), to);
  check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  return received;
}

// Calls `visit` with each piece and its place in a message that holds them all.
template <class Visit>
void walk_message(const Pieces& pieces, std::size_t element_size, std::vector<std::byte>& message, Visit visit) {
  std::size_t bytes = 0;
  for (const ElementRun piece : pieces) bytes += piece.count * element_size;
  message.resize(bytes);
  std::byte* next = message.data();
  for (const ElementRun piece : pieces) {
    visit(piece, next);
    next += piece.count * element_size;
  }
}

// In each round a rank sends to one other and receives from one, so that it never buffers more than one's share.
template <class Round>
void in_rounds(const Communicator* world, Round round) {
  for (int shift = 1; world != nullptr && shift < world->size(); ++shift) {
    round((world->rank() + shift) % world->size(), (world->rank() + world->size() - shift) % world->size());
  }
}

}  // namespace cnc
