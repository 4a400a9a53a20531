// Carries messages between ranks. It has no thread of its own, and one thread at a time may use it.
#pragma once

#include <any>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "cnc/types.hpp"
#include "mpi/pulse.hpp"

namespace cnc {

// Bytes that are sent from where they lie, and received where they will be used.
struct Attachment {
  std::any owner;  // Keeps them alive.
  std::span<std::byte> bytes;
};

struct Message {
  int rank = 0;  // At the other end.
  std::vector<Index> words;
  std::vector<Attachment> attachments;
};

class Transport {
 public:
  using Allocate = std::function<Attachment(std::size_t bytes)>;

  // Collective. No MPI message is longer than `chunk_limit`, apart from a short envelope.
  Transport(const Communicator& world, Index chunk_limit, Allocate allocate);

  void send(Message message);

  // Makes progress, and returns a message if one has arrived. Messages that are not accepted stay with their senders.
  std::optional<Message> poll(bool accept_more);

  // What receivers have not taken yet: its bytes, its messages for one rank, and whether any is for a lower rank.
  [[nodiscard]] Index untaken_bytes() const { return untaken_bytes_; }
  [[nodiscard]] Index untaken_messages(int rank) const;
  [[nodiscard]] bool waits_for_lower_rank() const { return !sends_.empty() && sends_.begin()->first < world_.rank(); }

  [[nodiscard]] bool is_under_way() const { return !sends_.empty() || !receives_.empty(); }
  [[nodiscard]] bool aborted() const { return aborted_; }

  // Collective. `failed` tells the other ranks to stop. Leaves no message in flight.
  void close(bool failed, Pulse& pulse);

 private:
  struct Transfer {
    Message message;
    std::vector<Index> envelope;
    std::vector<MPI_Request> requests;
    Index bytes = 0;

    bool finished();
  };

  [[nodiscard]] bool fits_envelope(Index words) const;
  void for_each_chunk(Transfer& transfer, const std::function<void(std::byte*, int, MPI_Request*)>& start) const;
  void start_send(Message message, int tag);
  void finish_sends();
  void accept(int tag);
  bool discard(const Communicator& channel);

  // A message is an envelope on the first, which says what chunks follow it on the second.
  const Communicator& world_;
  Communicator chunks_;
  Index chunk_limit_;
  Allocate allocate_;

  std::map<int, std::deque<Transfer>> sends_;  // By rank, oldest first. None is empty.
  int last_tested_ = -1;
  std::list<Transfer> receives_;
  std::vector<Index> envelope_;
  Index untaken_bytes_ = 0;
  bool aborted_ = false;
  bool out_of_step_ = false;  // An envelope was taken, but there was no room for its chunks.
};

}  // namespace cnc
