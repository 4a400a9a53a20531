// A step that ends the process must not look like a run that succeeded.
#pragma once

#include <string>

namespace cnc {

// Ends the process at once. Programs are linked so that `_exit` itself counts as a step's doing.
[[noreturn]] void end_process(int status);

// While it lives, a library's call of exit() or quick_exit() ends the process with a message that starts with `prefix`,
// and status 1. The graph's own calls always do, as do `_Exit` and `_exit`, where the linker wraps them.
class ExitReport {
 public:
  explicit ExitReport(const std::string& prefix);
  ~ExitReport();
  ExitReport(const ExitReport&) = delete;
  ExitReport& operator=(const ExitReport&) = delete;
};

}  // namespace cnc
