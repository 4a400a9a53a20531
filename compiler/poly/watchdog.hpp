#pragma once

#include <chrono>
#include <thread>

#include "poly/isl.hpp"

namespace cncc::poly {

// While it lives, isl throws isl::exception_abort once the thread that made it has computed for this long. A Budget
// alone is not enough: one operation on a wide tableau, or on numbers of many digits, can take any time.
class Watchdog {
 public:
  explicit Watchdog(isl::ctx context, std::chrono::duration<double> processor_time = std::chrono::seconds(5));
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

 private:
  isl_ctx* context_;
  std::jthread thread_;
};

}  // namespace cncc::poly
