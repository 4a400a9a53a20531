#include "call/transfer.hpp"

#include <algorithm>

#include "mpi/pass_along.hpp"

namespace cnc {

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
