#pragma once

#include <atomic>
#include <functional>

namespace cnc {

// How a caller watches a run, and stops it.
struct RunControl {
  bool trace = false;
  std::function<void(double done)> progress;     // Called now and then on the calling thread, with this rank's 0..1.
  const std::atomic<bool>* interrupt = nullptr;  // Once set on any rank, the run fails on all.
};

}  // namespace cnc
