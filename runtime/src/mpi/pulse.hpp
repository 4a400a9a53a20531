// Notices when a rank can no longer be reached. Over TCP, MPI would wait for it without end.
//
// Each rank sends the next an empty message now and then, which that one must take in time. However the ranks are cut
// in two, that ring is broken on both sides.
#pragma once

#include <chrono>

#include "mpi/communicator.hpp"

namespace cnc {

class Pulse {
 public:
  // Collective. With a patience of 0 seconds, it does nothing.
  Pulse(const Communicator& world, double patience);

  // Every rank must call this many times within the patience. Ends the job if the next rank has been silent for longer.
  void check();

  // Collective, once every rank has done its work. Leaves no message in flight.
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  void answer();
  bool is_done(MPI_Request& request);

  std::optional<Communicator> ring_;
  double patience_;
  MPI_Request beat_ = MPI_REQUEST_NULL;
  Clock::time_point checked_ = Clock::now();
  double waited_ = 0;  // Seconds since the last beat was sent.
};

}  // namespace cnc
