#include "runs/kept_arrays.hpp"

#include "mpi/pass_along.hpp"

namespace cnc {
namespace {

// Both are sorted and disjoint.
Pieces common_pieces(const Pieces& some, const Pieces& others) {
  Pieces common;
  for (auto a = some.begin(), b = others.begin(); a != some.end() && b != others.end();) {
    const Index first = std::max(a->first, b->first);
    const Index end = std::min(a->first + a->count, b->first + b->count);
    if (first < end) common.push_back({first, end - first});
    ++(end == a->first + a->count ? a : b);
  }
  return common;
}

}  // namespace

HostArray SpareArrays::take(ElementType type, std::vector<Index> shape, std::vector<ElementRun> part) {
  const auto is_same = [](ElementRun a, ElementRun b) { return a.first == b.first && a.count == b.count; };
  const auto found = std::ranges::find_if(spare_, [&](const HostArray& array) {
    return array.type() == type && array.shape() == shape && std::ranges::equal(array.part(), part, is_same);
  });
  if (found == spare_.end()) return {type, std::move(shape), std::move(part)};
  HostArray array = std::move(*found);
  spare_.erase(found);
  return array;
}

void pass_on(const HostArray& from, const HostArray& into, const Communicator& world) {
  const std::size_t size = from.type().size;
  for (const ElementRun piece : common_pieces(from.part(), into.part()))
    std::ranges::copy(from.bytes(piece), into.at(piece.first));
  in_rounds(&world, [&](int holder, int asker) {
    const Pieces offered = common_pieces(from.part(), pass_along(into.part(), holder, asker, world));
    std::vector<std::byte> message;
    walk_message(offered, size, message,
                 [&](ElementRun piece, std::byte* bytes) { std::ranges::copy(from.bytes(piece), bytes); });
    const Pieces arriving = pass_along(offered, asker, holder, world);
    message = pass_along(message, asker, holder, world);
    walk_message(arriving, size, message, [&](ElementRun piece, const std::byte* bytes) {
      std::copy_n(bytes, piece.count * size, into.at(piece.first));
    });
  });
}

}  // namespace cnc
