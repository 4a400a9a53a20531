#include "driver/process.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <sstream>

#include "model/errors.hpp"

namespace cncc::driver {
namespace {

std::atomic<pid_t> running_child = 0;  // Negative for a group of processes.
std::atomic<int> received_signal = 0;

// While it lives, a signal that would end this process ends the child instead.
class SignalRelay {
 public:
  explicit SignalRelay(bool child_saves) {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (std::size_t i = 0; i < signals.size(); ++i) {
      sigaction(signals[i], nullptr, &previous_[i]);
      const bool is_for_users = signals[i] == SIGUSR1 || signals[i] == SIGUSR2;
      action.sa_sigaction = child_saves && (is_for_users || signals[i] == SIGTERM) ? ask_to_save : relay;
      if (previous_[i].sa_handler != SIG_IGN && (child_saves || !is_for_users)) sigaction(signals[i], &action, nullptr);
    }
  }

  ~SignalRelay() {
    running_child = 0;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
  }

  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

 private:
  static void relay(int signal, siginfo_t* origin, void* /*context*/) {
    received_signal = signal;
    // A terminal has already signalled a child in our group, and a second Ctrl-C makes mpirun abandon its ranks.
    const pid_t child = running_child;
    if (child < 0 || (child > 0 && origin->si_code != SI_KERNEL)) kill(child, signal);
  }

  static void ask_to_save(int signal, siginfo_t* /*origin*/, void* /*context*/) {
    if (const pid_t group = running_child; group < 0) kill(-group, signal == SIGTERM ? SIGUSR2 : signal);
  }

  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
  std::array<struct sigaction, signals.size()> previous_{};
};

// Collects one of a child's streams in a nameless file, which unlike a pipe never fills.
class CapturedStream {
 public:
  void attach(posix_spawn_file_actions_t& actions, int descriptor) {
    file_.reset(std::tmpfile());
    if (!file_) throw cnc::RunError(fmt::format("cannot make a temporary file: {}", std::strerror(errno)));
    posix_spawn_file_actions_adddup2(&actions, fileno(file_.get()), descriptor);
  }

  [[nodiscard]] std::string text() const {
    if (!file_) return {};
    std::fseek(file_.get(), 0, SEEK_END);
    std::string text(std::ftell(file_.get()), '\0');
    std::fseek(file_.get(), 0, SEEK_SET);
    text.resize(std::fread(text.data(), 1, text.size(), file_.get()));
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

std::vector<char*> argument_pointers(const Words& command) {
  std::vector<char*> pointers;
  for (const std::string& word : command) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void fail_to_start(const std::string& program, int cause) {
  throw cnc::RunError(fmt::format("cannot start '{}': {}", program, std::strerror(cause)));
}

// `attend` starts the child with the function that it is given, and returns its status from `waitpid`.
ProcessResult run_attended(const Words& command, Capture capture, bool in_own_group, const auto& attend) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const std::unique_ptr<posix_spawnattr_t, int (*)(posix_spawnattr_t*)> destroy_attributes(&attributes,
                                                                                           posix_spawnattr_destroy);
  if (in_own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> destroy_actions(
      &actions, posix_spawn_file_actions_destroy);
  CapturedStream output;
  CapturedStream errors;
  if (capture != Capture::nothing) output.attach(actions, STDOUT_FILENO);
  if (capture == Capture::output_and_errors) errors.attach(actions, STDERR_FILENO);

  std::fflush(stdout);
  const int status = attend([&] {
    pid_t child = 0;
    const int cause =
        posix_spawnp(&child, command[0].c_str(), &actions, &attributes, argument_pointers(command).data(), environ);
    if (cause != 0) fail_to_start(command[0], cause);
    return child;
  });
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output.text(), errors.text()};
}

int status_of(pid_t child, const Words& command) {
  int status = 0;
  if (waitpid(child, &status, 0) < 0) fail_to_start(command[0], errno);
  return status;
}

ProcessResult run_child(const Words& command, Capture capture, bool in_own_group, bool saves = false) {
  ProcessResult result = run_attended(command, capture, in_own_group, [&](const auto& start) {
    const SignalRelay relay(saves);
    const pid_t child = start();
    running_child = in_own_group ? -child : child;
    if (received_signal != 0) kill(running_child, received_signal);
    return status_of(child, command);
  });
  if (const int signal = received_signal.exchange(0)) throw Interrupted{signal};
  return result;
}

}  // namespace

ProcessResult run_process(const Words& command, Capture capture) { return run_child(command, capture, false); }

ProcessResult run_compiler(const Words& command) { return run_child(command, Capture::output_and_errors, true); }

// In a group of its own it hears only of the signals that are passed on, and must not read from the terminal.
int run_saving_ranks(Words command) {
  command.insert(command.begin() + 1, {"--stdin", "none"});
  return run_child(command, Capture::nothing, /*in_own_group=*/true, /*saves=*/true).status;
}

ProcessResult run_until_stopped(const Words& command, const std::stop_token& stop) {
  return run_attended(command, Capture::output_and_errors, /*in_own_group=*/false, [&](const auto& start) {
    const pid_t child = start();
    {
      // The child is collected only afterwards, so its number cannot have passed to another process.
      const std::stop_callback end_child(stop, [child] { kill(child, SIGTERM); });
      siginfo_t ended{};
      waitid(P_PID, child, &ended, WEXITED | WNOWAIT);
    }
    return status_of(child, command);
  });
}

void replace_process(const Words& command, const std::string& shown_name) {
  Words shown = command;
  shown[0] = shown_name;
  std::fflush(stdout);
  execvp(command[0].c_str(), argument_pointers(shown).data());
  fail_to_start(command[0], errno);
}

std::filesystem::path find_program(const std::string& name) {
  std::istringstream folders(name.find('/') == std::string::npos ? environment_variable("PATH") : ".");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && !is_directory(path)) return absolute(path);
  }
  fail_to_start(name, ENOENT);
}

Words split_words(const std::string& text, const std::string& origin) {
  wordexp_t expansion{};
  if (wordexp(text.c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw cnc::RunError(fmt::format("cannot split {} into words; check its quotes: {}", origin, text));
  }
  Words words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  return words;
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace cncc::driver
