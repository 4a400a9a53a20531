#include "model/machine.hpp"

#include <unistd.h>

namespace cnc {

Machine Machine::measured(int threads) {
  Machine machine{.threads = threads};
  const auto ask = [](int name, double& bytes) {
    if (const auto answer = sysconf(name); answer > 0) bytes = static_cast<double>(answer);
  };
  ask(_SC_LEVEL1_DCACHE_SIZE, machine.first_cache);
  ask(_SC_LEVEL2_CACHE_SIZE, machine.second_cache);
  return machine;
}

}  // namespace cnc
