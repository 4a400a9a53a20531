#include "redistribute/exchange.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "mpi/check.hpp"

namespace cnc::redistribution {
namespace {

Stretch equal_part(const Message& message, Index part, Index parts) {
  const auto edge = [&](Index n) { return static_cast<Index>(static_cast<__int128>(message.cells) * n / parts); };
  return {edge(part), edge(part + 1)};
}

struct Round {
  const Message* sent = nullptr;
  const Message* received = nullptr;

  [[nodiscard]] Index chunks(Index chunk_cells) const {
    return ceil_div(std::max(sent != nullptr ? sent->cells : 0, received != nullptr ? received->cells : 0),
                    chunk_cells);
  }
};

// One chunk on its way out, and one on its way in.
class ChunksInFlight {
 public:
  ChunksInFlight(const LocalArrays& arrays, Index chunk_cells, MPI_Comm world)
      : arrays_(arrays), chunk_cells_(chunk_cells), world_(world) {}

  void start(const Round& round, Index chunk) {
    arriving_ = stretch_of(round.received, chunk);
    received_ = round.received;
    if (arriving_.size() > 0) {
      const int bytes = make_room(in_, arriving_);
      check_mpi(MPI_Irecv(in_.data(), bytes, MPI_BYTE, received_->peer, 0, world_, &requests_.front()));
    }
    if (const Stretch leaving = stretch_of(round.sent, chunk); leaving.size() > 0) {
      const int bytes = make_room(out_, leaving);
      arrays_.pack(*round.sent, leaving, out_.data());
      check_mpi(MPI_Isend(out_.data(), bytes, MPI_BYTE, round.sent->peer, 0, world_, &requests_.back()));
    }
  }

  void finish() {
    check_mpi(MPI_Waitall(2, requests_.data(), MPI_STATUSES_IGNORE));
    if (arriving_.size() > 0) arrays_.unpack(*received_, arriving_, in_.data());
  }

 private:
  [[nodiscard]] Stretch stretch_of(const Message* message, Index chunk) const {
    if (message == nullptr) return {};
    return {std::min(chunk * chunk_cells_, message->cells), std::min((chunk + 1) * chunk_cells_, message->cells)};
  }

  int make_room(std::vector<std::byte>& buffer, Stretch stretch) const {
    const Index bytes = stretch.size() * arrays_.element_size();
    buffer.resize(std::max(bytes, std::ssize(buffer)));
    return static_cast<int>(bytes);
  }

  const LocalArrays& arrays_;
  Index chunk_cells_;
  MPI_Comm world_;
  const Message* received_ = nullptr;
  Stretch arriving_;
  std::vector<std::byte> in_;
  std::vector<std::byte> out_;
  std::array<MPI_Request, 2> requests_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

// One direction of an all-to-all.
struct CollectiveBuffer {
  CollectiveBuffer(const std::vector<Message>& messages, Index pass, Index passes, Index element_size, int ranks)
      : counts(ranks), offsets(ranks) {
    for (const Message& message : messages) {
      counts[message.peer] = static_cast<int>(equal_part(message, pass, passes).size() * element_size);
    }
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
    bytes.resize(offsets.back() + counts.back());
  }

  std::byte* part_of(const Message& message) { return bytes.data() + offsets[message.peer]; }

  std::vector<int> counts;
  std::vector<int> offsets;
  std::vector<std::byte> bytes;
};

}  // namespace

void exchange_in_rounds(const Messages& messages, const LocalArrays& arrays, Index chunk_bytes,
                        const Communicator& world) {
  std::map<Index, Round> rounds;
  for (const Message& message : messages.sent) rounds[message.round].sent = &message;
  for (const Message& message : messages.received) rounds[message.round].received = &message;

  const Index chunk_cells = std::max<Index>(chunk_bytes / arrays.element_size(), 1);
  Index all_chunks = 0;
  for (const auto& [number, round] : rounds) all_chunks += round.chunks(chunk_cells);

  // What stays on this rank is copied a part at a time, while messages travel and their cells are still in the cache.
  Index kept_parts = 0;
  const auto keep_part = [&] {
    if (messages.kept)
      arrays.keep(*messages.kept, equal_part(*messages.kept, kept_parts++, std::max<Index>(all_chunks, 1)));
  };
  if (all_chunks == 0) keep_part();

  std::array slots{ChunksInFlight(arrays, chunk_cells, world.handle()),
                   ChunksInFlight(arrays, chunk_cells, world.handle())};
  for (const auto& [number, round] : rounds) {
    const Index chunks = round.chunks(chunk_cells);
    slots[0].start(round, 0);
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      if (chunk + 1 < chunks) slots[(chunk + 1) % 2].start(round, chunk + 1);
      keep_part();
      slots[chunk % 2].finish();
    }
  }
}

void exchange_collectively(const Messages& messages, const LocalArrays& arrays, Index passes,
                           const Communicator& world) {
  for (Index pass = 0; pass < passes; ++pass) {
    const auto part = [&](const Message& message) { return equal_part(message, pass, passes); };
    CollectiveBuffer out(messages.sent, pass, passes, arrays.element_size(), world.size());
    CollectiveBuffer in(messages.received, pass, passes, arrays.element_size(), world.size());
    for (const Message& message : messages.sent) arrays.pack(message, part(message), out.part_of(message));
    if (messages.kept) arrays.keep(*messages.kept, part(*messages.kept));
    check_mpi(MPI_Alltoallv(out.bytes.data(), out.counts.data(), out.offsets.data(), MPI_BYTE, in.bytes.data(),
                            in.counts.data(), in.offsets.data(), MPI_BYTE, world.handle()));
    for (const Message& message : messages.received) arrays.unpack(message, part(message), in.part_of(message));
  }
}

}  // namespace cnc::redistribution
