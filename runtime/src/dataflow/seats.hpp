// Keeps the workers of a run from starting on one processor. Where other programs keep the rest busy, Linux puts a new
// thread beside its parent, and may take longer to part them than the run lasts.
#pragma once

#include <sched.h>

#include <mutex>

namespace cnc {

class Seats {
 public:
  // Moves this thread to a processor that no other has taken, if there is one. It is not pinned there.
  void take();

 private:
  std::mutex mutex_;
  cpu_set_t taken_{};
};

}  // namespace cnc
