#include "call/transfer.hpp"

#include <algorithm>
#include <cstdint>

#include "mpi/check.hpp"

namespace cnc {
namespace {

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

}  // namespace

void fetch_part(const CallerArray& source, std::span<const ElementRun> part, std::byte* dense,
                const Communicator* world) {
  const std::size_t size = source.type().size;
  const std::vector<Pieces> wanted = source.by_holder(part);
  if (dense != source.memory().data()) {
    for (const ElementRun piece : wanted[world == nullptr ? 0 : world->rank()])
      source.read(piece, dense + piece.first * size);
  }
  in_rounds(world, [&](int holder, int asker) {
    std::vector<std::byte> message;
    walk_message(pass_along(wanted[holder], holder, asker, *world), size, message,
                 [&](ElementRun piece, std::byte* bytes) { source.read(piece, bytes); });
    message = pass_along(message, asker, holder, *world);
    walk_message(wanted[holder], size, message, [&](ElementRun piece, const std::byte* bytes) {
      std::copy_n(bytes, piece.count * size, dense + piece.first * size);
    });
  });
}

void deliver_part(const std::byte* dense, std::span<const ElementRun> part, const CallerArray& target,
                  const Communicator* world) {
  const std::size_t size = target.type().size;
  const std::vector<Pieces> stored = target.by_holder(part);
  if (dense != target.memory().data()) {
    for (const ElementRun piece : stored[world == nullptr ? 0 : world->rank()])
      target.write(piece, dense + piece.first * size);
  }
  in_rounds(world, [&](int holder, int sender) {
    std::vector<std::byte> message;
    walk_message(stored[holder], size, message, [&](ElementRun piece, std::byte* bytes) {
      std::copy_n(dense + piece.first * size, piece.count * size, bytes);
    });
    const Pieces arriving = pass_along(stored[holder], holder, sender, *world);
    message = pass_along(message, holder, sender, *world);
    walk_message(arriving, size, message,
                 [&](ElementRun piece, const std::byte* bytes) { target.write(piece, bytes); });
  });
}

}  // namespace cnc
