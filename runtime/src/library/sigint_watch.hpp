// Lets Ctrl-C end a run inside a process that has its own use for that signal.
#pragma once

#include <atomic>

namespace cnc {

// While it lives, SIGINT sets a flag and then reaches the earlier handler. It does nothing if the process has no
// handler, and so dies of the signal or ignores it, or if another thread is already watching.
class SigintWatch {
 public:
  explicit SigintWatch(bool wanted);
  ~SigintWatch();
  SigintWatch(const SigintWatch&) = delete;
  SigintWatch& operator=(const SigintWatch&) = delete;

  // Null if it does nothing.
  [[nodiscard]] const std::atomic<bool>* flag() const;

 private:
  bool watches_ = false;
};

}  // namespace cnc
