#pragma once

#include <chrono>
#include <string>

namespace cnc {

// A line on standard error that appears once a run has taken two seconds, and is erased when this object ends.
class ProgressLine {
 public:
  explicit ProgressLine(std::string name) : name_(std::move(name)) {}
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void update(double done);

  // Makes room for other text, until the next update.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string name_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds(2);
  bool shown_ = false;
};

}  // namespace cnc
