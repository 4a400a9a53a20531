#include "cli/crash_report.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <tuple>

#include "cli/early_exit.hpp"

namespace cnc {
namespace {

// Composed beforehand, since a signal handler may not allocate.
struct Crash {
  int signal;
  const char* cause;
  std::string message;
};

std::array<Crash, 5> crashes{{
    {SIGFPE, "an integer division by zero or overflow"},
    {SIGSEGV, "an invalid memory access"},
    {SIGBUS, "an invalid memory access"},
    {SIGILL, "an illegal instruction, from undefined behaviour or from a build for another processor"},
    {SIGABRT, "a call of abort()"},
}};

void report_crash(int signal) {
  static std::atomic_flag reported;
  if (reported.test_and_set()) pause();  // Another thread is about to end the process.
  for (const Crash& crash : crashes) {
    if (crash.signal == signal) std::ignore = write(STDERR_FILENO, crash.message.data(), crash.message.size());
  }
  end_process(1);
}

}  // namespace

void report_crashes(const std::string& prefix) {
  for (Crash& crash : crashes) {
    crash.message =
        prefix + "the run stopped at " + crash.cause + "; build with --debug and a debugger shows the line\n";
    std::signal(crash.signal, report_crash);
  }
}

}  // namespace cnc
