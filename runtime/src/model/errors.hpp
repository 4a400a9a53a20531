// The two ways in which a run fails. `what()` is the whole message, without a prefix.
#pragma once

#include <stdexcept>

namespace cnc {

// A wrong command line: exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A fault in the inputs or the run: exit status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cnc
