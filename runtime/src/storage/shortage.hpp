// What a run that is out of memory tells its user.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "model/errors.hpp"

namespace cnc {

struct Shortage {
  double total = 0;                       // Bytes, with those that could not be had.
  bool beyond_pool = false;               // What failed was not for a tile.
  std::map<std::string, double> by_item;  // The part that waits for later steps. Running tiles have the rest.

  [[nodiscard]] std::string text() const;
};

struct OutOfMemory : RunError {
  explicit OutOfMemory(Shortage cause) : RunError(cause.text()), shortage(std::move(cause)) {}
  Shortage shortage;
};

}  // namespace cnc
