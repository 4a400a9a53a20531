#include "poly/watchdog.hpp"

#include <condition_variable>
#include <ctime>
#include <mutex>

namespace cncc::poly {

// Processor time, and not the clock, so that a busy machine refuses no more graphs than an idle one.
Watchdog::Watchdog(isl::ctx context, std::chrono::duration<double> processor_time)
    : context_(context.get()),
      thread_([this, end = std::clock() + static_cast<std::clock_t>(processor_time.count() * CLOCKS_PER_SEC)](
                  const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleeper;
        while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); })) {
          if (std::clock() >= end) isl_ctx_abort(context_);
        }
      }) {}

Watchdog::~Watchdog() {
  thread_.request_stop();
  thread_.join();
  isl_ctx_resume(context_);
}

}  // namespace cncc::poly
