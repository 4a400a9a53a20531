#include "mpi/pulse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "mpi/check.hpp"

namespace cnc {
namespace {

constexpr auto check_interval = std::chrono::milliseconds(20);
constexpr double beat_seconds = 1;

// A longer gap means that the job was suspended, and says nothing about the other ranks.
constexpr double longest_counted_gap = 0.5;

}  // namespace

Pulse::Pulse(const Communicator& world, double patience) : patience_(patience) {
  if (patience > 0) ring_.emplace(world.handle());
}

void Pulse::answer() {
  int arrived = 0;
  MPI_Message beat = MPI_MESSAGE_NULL;
  check_mpi(MPI_Improbe(MPI_ANY_SOURCE, 0, ring_.value().handle(), &arrived, &beat, MPI_STATUS_IGNORE));
  if (arrived != 0) check_mpi(MPI_Mrecv(nullptr, 0, MPI_BYTE, &beat, MPI_STATUS_IGNORE));
}

bool Pulse::is_done(MPI_Request& request) {
  answer();
  const Clock::time_point now = Clock::now();
  waited_ += std::min(std::chrono::duration<double>(now - std::exchange(checked_, now)).count(), longest_counted_gap);
  int done = 0;
  check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  if (done == 0 && waited_ > patience_) {
    const Communicator& ring = ring_.value();
    abort_job(fmt::format("rank {} has had no answer from rank {} for {} s; the link between them may be down",
                          ring.rank(), (ring.rank() + 1) % ring.size(), patience_));
  }
  return done != 0;
}

void Pulse::check() {
  if (!ring_ || Clock::now() - checked_ < check_interval || !is_done(beat_) || waited_ < beat_seconds) return;
  waited_ = 0;
  check_mpi(MPI_Issend(nullptr, 0, MPI_BYTE, (ring_->rank() + 1) % ring_->size(), 0, ring_->handle(), &beat_));
}

void Pulse::close() {
  if (!ring_) return;
  while (!is_done(beat_)) std::this_thread::yield();
  waited_ = 0;
  MPI_Request all_answered = MPI_REQUEST_NULL;
  check_mpi(MPI_Ibarrier(ring_->handle(), &all_answered));
  while (!is_done(all_answered)) std::this_thread::yield();
}

}  // namespace cnc
