// An envelope holds the count of a message's words, the count of its attachments, their sizes, and then the words if
// they are few.
#include "mpi/transport.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

#include "mpi/check.hpp"

namespace cnc {
namespace {

// A tile is named in its message, so two tags serve any number of tiles.
constexpr int values_tag = 0;
constexpr int abort_tag = 1;

constexpr Index word_bytes = sizeof(Index);
constexpr Index envelope_bytes = 3584;    // MPI libraries send this much without asking the receiver first.
constexpr Index bookkeeping_bytes = 512;  // About what MPI keeps for a message in flight.
constexpr int ranks_tested = 16;          // In one poll.

int byte_count(const MPI_Status& status) {
  int bytes = 0;
  check_mpi(MPI_Get_count(&status, MPI_BYTE, &bytes));
  return bytes;
}

}  // namespace

bool Transport::Transfer::finished() {
  int done = 0;
  check_mpi(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE));
  return done != 0;
}

Transport::Transport(const Communicator& world, Index chunk_limit, Allocate allocate)
    : world_(world),
      chunks_(world.handle()),
      chunk_limit_(std::min<Index>(chunk_limit, std::numeric_limits<int>::max())),
      allocate_(std::move(allocate)) {}

bool Transport::fits_envelope(Index words) const {
  return words * word_bytes <= std::min(envelope_bytes, chunk_limit_);
}

// MPI matches the chunks between two ranks in order, and envelopes are opened in order, so chunks need no names.
void Transport::for_each_chunk(Transfer& transfer,
                               const std::function<void(std::byte*, int, MPI_Request*)>& start) const {
  const auto cut = [&](std::span<std::byte> bytes) {
    transfer.bytes += std::ssize(bytes);
    for (Index done = 0; done < std::ssize(bytes); done += chunk_limit_) {
      start(bytes.data() + done, static_cast<int>(std::min(chunk_limit_, std::ssize(bytes) - done)),
            &transfer.requests.emplace_back());
    }
  };
  std::vector<Index>& words = transfer.message.words;
  if (!fits_envelope(std::ssize(words))) cut(std::as_writable_bytes(std::span(words)));
  for (const Attachment& attachment : transfer.message.attachments) cut(attachment.bytes);
}

// Synchronous, so a finished send is one that its receiver has accepted.
void Transport::start_send(Message message, int tag) {
  std::vector<Index> envelope{std::ssize(message.words), std::ssize(message.attachments)};
  for (const Attachment& attachment : message.attachments) envelope.push_back(std::ssize(attachment.bytes));
  if (fits_envelope(std::ssize(message.words)))
    envelope.insert(envelope.end(), message.words.begin(), message.words.end());

  const int rank = message.rank;
  const Index bytes = std::ssize(envelope) * word_bytes;
  Transfer& transfer =
      sends_[rank].emplace_back(Transfer{std::move(message), std::move(envelope), {}, bytes + bookkeeping_bytes});
  check_mpi(MPI_Issend(transfer.envelope.data(), static_cast<int>(bytes), MPI_BYTE, rank, tag, world_.handle(),
                       &transfer.requests.emplace_back()));
  for_each_chunk(transfer, [&](std::byte* chunk, int count, MPI_Request* request) {
    check_mpi(MPI_Issend(chunk, count, MPI_BYTE, rank, values_tag, chunks_.handle(), request));
  });
  untaken_bytes_ += transfer.bytes;
}

void Transport::send(Message message) { start_send(std::move(message), values_tag); }

Index Transport::untaken_messages(int rank) const {
  const auto found = sends_.find(rank);
  return found == sends_.end() ? 0 : std::ssize(found->second);
}

void Transport::finish_sends() {
  for (Index left = std::min<Index>(ranks_tested, std::ssize(sends_)); left > 0; --left) {
    auto next = sends_.upper_bound(last_tested_);
    if (next == sends_.end()) next = sends_.begin();
    auto& [rank, queue] = *next;
    last_tested_ = rank;
    for (; !queue.empty() && queue.front().finished(); queue.pop_front()) untaken_bytes_ -= queue.front().bytes;
    if (queue.empty()) sends_.erase(next);
  }
}

void Transport::accept(int tag) {
  int arrived = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  check_mpi(MPI_Improbe(MPI_ANY_SOURCE, tag, world_.handle(), &arrived, &handle, &status));
  if (arrived == 0) return;
  envelope_.resize(byte_count(status) / word_bytes);
  check_mpi(MPI_Mrecv(envelope_.data(), byte_count(status), MPI_BYTE, &handle, MPI_STATUS_IGNORE));
  if (status.MPI_TAG == abort_tag) {
    aborted_ = true;
    return;
  }

  out_of_step_ = true;
  Message message{status.MPI_SOURCE};
  const auto sizes = std::span(envelope_).subspan(2, envelope_[1]);
  message.words.assign(envelope_.begin() + 2 + std::ssize(sizes), envelope_.end());
  message.words.resize(envelope_[0]);
  for (const Index size : sizes) message.attachments.push_back(allocate_(size));
  for_each_chunk(
      receives_.emplace_back(Transfer{std::move(message)}), [&](std::byte* chunk, int count, MPI_Request* request) {
        check_mpi(MPI_Irecv(chunk, count, MPI_BYTE, status.MPI_SOURCE, values_tag, chunks_.handle(), request));
      });
  out_of_step_ = false;
}

std::optional<Message> Transport::poll(bool accept_more) {
  finish_sends();
  if (!out_of_step_) accept(accept_more ? MPI_ANY_TAG : abort_tag);
  for (auto transfer = receives_.begin(); transfer != receives_.end(); ++transfer) {
    if (!transfer->finished()) continue;
    Message message = std::move(transfer->message);
    receives_.erase(transfer);
    return message;
  }
  return std::nullopt;
}

bool Transport::discard(const Communicator& channel) {
  int arrived = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  check_mpi(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, channel.handle(), &arrived, &handle, &status));
  if (arrived == 0) return false;
  Transfer& transfer = receives_.emplace_back();
  transfer.envelope.resize(ceil_div(byte_count(status), word_bytes));
  check_mpi(
      MPI_Imrecv(transfer.envelope.data(), byte_count(status), MPI_BYTE, &handle, &transfer.requests.emplace_back()));
  return true;
}

// Only a failed run has anything left to receive. A rank enters a barrier once its own sends are accepted, and goes
// on receiving until all have entered.
void Transport::close(bool failed, Pulse& pulse) {
  for (int rank = 0; failed && rank < world_.size(); ++rank) {
    if (rank != world_.rank()) start_send({rank}, abort_tag);
  }
  const auto wait_until = [&](const auto& condition) {
    for (int tries = 0; !condition(); ++tries) {
      pulse.check();
      finish_sends();
      receives_.remove_if([](Transfer& transfer) { return transfer.finished(); });
      if (discard(world_) || discard(chunks_) || !receives_.empty()) tries = 0;
      if (tries > 1000) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  };
  wait_until([&] { return sends_.empty(); });
  Transfer barrier;
  check_mpi(MPI_Ibarrier(world_.handle(), &barrier.requests.emplace_back()));
  wait_until([&] { return barrier.finished() && receives_.empty(); });
}

}  // namespace cnc
