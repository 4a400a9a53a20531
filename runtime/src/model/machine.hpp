// What tile sizes are chosen for.
#pragma once

namespace cnc {

struct Machine {
  int threads = 1;  // On each rank.
  int ranks = 1;
  double first_cache = 32 << 10;  // Bytes, of one core.
  double second_cache = 1 << 20;

  static Machine measured(int threads);
};

}  // namespace cnc
