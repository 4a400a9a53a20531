// Carries the messages of one run between ranks. Workers drive it between tiles; it has no thread of its own.
#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "cnc/types.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

class Transport {
 public:
  using Message = std::vector<Index>;

  explicit Transport(const Communicator& world);
  ~Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  // The receiver gets the message with some padding at its end.
  void send(int rank, Message message);

  // Makes progress, and returns a message if one has arrived. Returns at once if another thread is here.
  std::optional<Message> poll(bool accept_more);

  // Bytes that their receivers have not begun to take.
  [[nodiscard]] Index unsent_bytes() const { return unsent_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool aborted() const { return aborted_.load(std::memory_order_relaxed); }

  // Collective, once no worker is left. `failed` tells the other ranks to stop. Leaves no message in flight.
  void close(bool failed);

 private:
  struct Transfer {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void start_send(int rank, int tag, Message message);
  std::optional<Message> progress(bool accept_more);

  const Communicator& world_;
  MPI_Datatype chunk_ = MPI_DATATYPE_NULL;
  std::mutex mutex_;
  std::list<Transfer> sends_;
  std::list<Transfer> receives_;
  std::atomic<Index> unsent_ = 0;
  std::atomic<bool> aborted_ = false;
};

}  // namespace cnc
