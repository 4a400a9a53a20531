#include "poly/watchdog.hpp"

#include <pthread.h>

#include <condition_variable>
#include <ctime>
#include <mutex>

namespace cncc::poly {
namespace {

// Not the time of day, so that a busy machine refuses no more graphs than an idle one. Not the process's time either,
// since a language server proves many files at once.
clockid_t clock_of_this_thread() {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

std::chrono::duration<double> time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Watchdog::Watchdog(isl::ctx context, std::chrono::duration<double> processor_time)
    : context_(context.get()),
      thread_([this, clock = clock_of_this_thread(),
               end = time_on(CLOCK_THREAD_CPUTIME_ID) + processor_time](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleeper;
        while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); })) {
          if (time_on(clock) >= end) isl_ctx_abort(context_);
        }
      }) {}

Watchdog::~Watchdog() {
  thread_.request_stop();
  thread_.join();
  isl_ctx_resume(context_);
}

}  // namespace cncc::poly
