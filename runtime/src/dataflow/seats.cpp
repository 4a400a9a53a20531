#include "dataflow/seats.hpp"

namespace cnc {

void Seats::take() {
  const int here = sched_getcpu();
  if (here < 0 || here >= CPU_SETSIZE) return;
  std::unique_lock lock(mutex_);
  if (!CPU_ISSET(here, &taken_)) {
    CPU_SET(here, &taken_);
    return;
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (int step = 1; step < CPU_SETSIZE; ++step) {
    const int other = (here + step) % CPU_SETSIZE;
    if (!CPU_ISSET(other, &allowed) || CPU_ISSET(other, &taken_)) continue;
    CPU_SET(other, &taken_);
    lock.unlock();
    cpu_set_t only{};
    CPU_SET(other, &only);
    if (sched_setaffinity(0, sizeof only, &only) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
    return;
  }
}

}  // namespace cnc
