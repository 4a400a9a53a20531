#pragma once

#include <atomic>

#include "model/tuning.hpp"
#include "trap/findings.hpp"

namespace cnc {

// What a run shares with the runs of the graphs that are nested in it, on one rank.
struct Host {
  Tuning tuning;  // For them. Only the threads and the machine are those of the outer run.
  const std::atomic<bool>* interrupt = nullptr;
  trap::Findings findings;  // Of this run alone. They stay empty without --trap-nan.

  std::atomic<Index> steps = 0;
  std::atomic<Index> super_steps = 0;
  std::atomic<Index> unstopped = 0;  // How many of them reached their limit.
};

}  // namespace cnc
