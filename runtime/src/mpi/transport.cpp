#include "mpi/transport.hpp"

#include <chrono>
#include <limits>
#include <thread>

#include "model/errors.hpp"

namespace cnc {
namespace {

// A tile is named in its message, so two tags serve any number of tiles.
constexpr int values_tag = 0;
constexpr int abort_tag = 1;

// MPI counts in ints. Counting chunks of this many words lets one message reach 256 GiB.
constexpr int chunk_words = 16;

// Sends finish roughly in order, so a poll tests only the oldest few.
constexpr int sends_tested = 16;

bool finished(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

Index bytes_of(const Transport::Message& message) { return static_cast<Index>(message.size() * sizeof(Index)); }

}  // namespace

Transport::Transport(const Communicator& world) : world_(world) {
  MPI_Type_contiguous(chunk_words, MPI_INT64_T, &chunk_);
  MPI_Type_commit(&chunk_);
}

Transport::~Transport() { MPI_Type_free(&chunk_); }

// Synchronous, so that a finished send is one that its receiver has seen.
void Transport::start_send(int rank, int tag, Message message) {
  const Index chunks = ceil_div(std::ssize(message), chunk_words);
  if (chunks > std::numeric_limits<int>::max()) throw RunError("a tile sends more than 256 GiB to one rank");
  message.resize(chunks * chunk_words);
  unsent_ += bytes_of(message);
  Transfer& transfer = sends_.emplace_back(Transfer{std::move(message)});
  MPI_Issend(transfer.message.data(), static_cast<int>(chunks), chunk_, rank, tag, world_.handle(), &transfer.request);
}  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): `progress` tests the request.

void Transport::send(int rank, Message message) {
  const std::scoped_lock lock(mutex_);
  start_send(rank, values_tag, std::move(message));
}

std::optional<Transport::Message> Transport::progress(bool accept_more) {
  for (int tested = 0; tested < sends_tested && !sends_.empty(); ++tested) {
    if (finished(sends_.front().request)) {
      unsent_ -= bytes_of(sends_.front().message);
      sends_.pop_front();
    } else {
      sends_.splice(sends_.end(), sends_, sends_.begin());
      if (tested + 1 >= std::ssize(sends_)) break;
    }
  }

  int arrived = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  MPI_Improbe(MPI_ANY_SOURCE, accept_more ? MPI_ANY_TAG : abort_tag, world_.handle(), &arrived, &handle, &status);
  if (arrived != 0) {
    if (status.MPI_TAG == abort_tag) aborted_ = true;
    int chunks = 0;
    MPI_Get_count(&status, chunk_, &chunks);
    Transfer& transfer = receives_.emplace_back(Transfer{Message(Index{chunks} * chunk_words)});
    MPI_Imrecv(transfer.message.data(), chunks, chunk_, &handle, &transfer.request);
  }

  for (auto transfer = receives_.begin(); transfer != receives_.end(); ++transfer) {
    if (!finished(transfer->request)) continue;
    Message message = std::move(transfer->message);
    receives_.erase(transfer);
    return aborted() ? std::nullopt : std::optional(std::move(message));
  }
  return std::nullopt;
}

std::optional<Transport::Message> Transport::poll(bool accept_more) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock ? progress(accept_more) : std::nullopt;
}

// A rank enters the barrier once its own sends are seen, and goes on receiving until all have entered.
void Transport::close(bool failed) {
  for (int rank = 0; failed && rank < world_.size(); ++rank) {
    if (rank != world_.rank()) start_send(rank, abort_tag, {});
  }
  const auto wait_until = [&](const auto& condition) {
    for (int tries = 0; !condition(); ++tries) {
      if (progress(/*accept_more=*/true)) tries = 0;
      if (tries > 1000) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  };
  wait_until([&] { return sends_.empty(); });
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(world_.handle(), &barrier);
  wait_until([&] { return finished(barrier) && receives_.empty(); });
}

}  // namespace cnc
