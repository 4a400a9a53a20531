#include "model/machine.hpp"

#include <unistd.h>

#include <algorithm>

namespace cnc {

Machine Machine::measured(int threads) {
  Machine machine{.threads = threads};
  const auto ask = [](int name, double& bytes) {
    if (const auto answer = sysconf(name); answer > 0) bytes = static_cast<double>(answer);
  };
  ask(_SC_LEVEL1_DCACHE_SIZE, machine.first_cache);
  ask(_SC_LEVEL2_CACHE_SIZE, machine.second_cache);
  // A virtual machine reports the whole host's last cache, and shares it with others.
  double last_cache = 0;
  ask(_SC_LEVEL3_CACHE_SIZE, last_cache);
  machine.last_cache_share =
      std::clamp(last_cache / 2 / threads, machine.second_cache, std::max(machine.second_cache, 8.0 * (1 << 20)));
  return machine;
}

}  // namespace cnc
