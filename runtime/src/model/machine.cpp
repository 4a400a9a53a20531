#include "model/machine.hpp"

#include <unistd.h>

#include <algorithm>

namespace cnc {

Machine Machine::measured(int threads) {
  // Asking the processor is slow in a virtual machine, so it is asked once.
  static const auto first_cache = static_cast<double>(sysconf(_SC_LEVEL1_DCACHE_SIZE));
  static const auto second_cache = static_cast<double>(sysconf(_SC_LEVEL2_CACHE_SIZE));
  static const auto last_cache = static_cast<double>(sysconf(_SC_LEVEL3_CACHE_SIZE));
  Machine machine{.threads = threads};
  if (first_cache > 0) machine.first_cache = first_cache;
  if (second_cache > 0) machine.second_cache = second_cache;
  // A virtual machine reports the whole host's last cache, and shares it with others.
  machine.last_cache_share =
      std::clamp(last_cache / 2 / threads, machine.second_cache, std::max(machine.second_cache, 8.0 * (1 << 20)));
  return machine;
}

}  // namespace cnc
