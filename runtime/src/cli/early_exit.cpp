#include "cli/early_exit.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace cnc {
namespace {

// No destructors, since they would run before the handlers that read these.
std::array<char, 512> exit_prefix{"error: "};
std::atomic<pid_t> running_process = 0;

[[noreturn]] void report_exit(const char* function) {
  static std::atomic_flag reported;
  if (reported.test_and_set()) pause();  // Another thread is about to end the process.
  std::fflush(stdout);
  dprintf(STDERR_FILENO, "%sthe graph's C++ called %s() before the run was complete; to stop a run, throw\n",
          exit_prefix.data(), function);
  end_process(1);
}

[[noreturn]] void exit_from_graph(const char* function, int status) {
  if (running_process != 0 && running_process != getpid()) end_process(status);  // A child that a step has forked.
  report_exit(function);
}

void exit_from_library() {
  if (running_process == getpid()) report_exit("exit");
}

}  // namespace

void end_process(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

ExitReport::ExitReport(const std::string& prefix) {
  exit_prefix.at(prefix.copy(exit_prefix.data(), exit_prefix.size() - 1)) = '\0';
  running_process = getpid();
  std::atexit(exit_from_library);
  std::at_quick_exit(exit_from_library);
}

ExitReport::~ExitReport() { running_process = 0; }

}  // namespace cnc

// For the linker's --wrap. A handler alone would lose a race: a second thread's exit() does not wait for it.
extern "C" {
[[noreturn]] void __wrap_exit(int status) { cnc::exit_from_graph("exit", status); }
[[noreturn]] void __wrap_quick_exit(int status) { cnc::exit_from_graph("quick_exit", status); }
[[noreturn]] void __wrap__Exit(int status) { cnc::exit_from_graph("_Exit", status); }
[[noreturn]] void __wrap__exit(int status) { cnc::exit_from_graph("_exit", status); }
[[noreturn]] void __wrap_pthread_exit(void* /*result*/) { cnc::report_exit("pthread_exit"); }
}
