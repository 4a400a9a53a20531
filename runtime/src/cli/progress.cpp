#include "cli/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace cnc {

void ProgressLine::clear() {
  if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
}

void ProgressLine::update(double done) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(200);
  shown_ = true;

  constexpr int width = 30;
  done = std::clamp(done, 0.0, 1.0);
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  const std::string left = done < 0.01 ? "" : fmt::format(", about {:.0f} s left", elapsed * (1 - done) / done);
  const std::string bar(static_cast<std::size_t>(done * width), '#');
  std::fputs(
      fmt::format("\r{} [{:{}}] {:3.0f}%  {:.0f} s{}\033[K", name_, bar, width, 100 * done, elapsed, left).c_str(),
      stderr);
}

}  // namespace cnc
