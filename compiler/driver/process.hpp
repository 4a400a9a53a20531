// Starting other programs, always without a shell.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace cncc::driver {

// A program, looked for on PATH if it has no slash, and then its arguments.
using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

// Thrown when Ctrl-C or the like arrives while a child runs, so that temporary files are removed on the way out.
struct Interrupted {
  int signal = 0;
};

enum class Capture { nothing, output, output_and_errors };

struct ProcessResult {
  int status = 0;  // 128 + N after signal N.
  std::string output;
  std::string errors;
};

// Waits for the command. What is not captured goes to this process's streams. Throws cnc::RunError if it cannot start.
ProcessResult run_process(const Words& command, Capture capture = Capture::nothing);

// The same for a compiler, with all its messages captured. A signal also ends the programs that it has started.
ProcessResult run_compiler(const Words& command);

// The same for mpirun, with ranks that save checkpoints. mpirun kills them a second after a SIGTERM, so it gets SIGUSR2
// instead, which it passes on as it does SIGUSR1. Returns the exit status.
int run_saving_ranks(Words command);

// The same for any thread: it leaves this process's signals alone, and a stop sends SIGTERM to the command.
ProcessResult run_until_stopped(const Words& command, const std::stop_token& stop);

// Becomes the command, which sees `shown_name` as its own name.
[[noreturn]] void replace_process(const Words& command, const std::string& shown_name);

// The file that a command of this name runs. Throws cnc::RunError if there is none.
std::filesystem::path find_program(const std::string& name);

// Splits text such as CXXFLAGS as a shell would, but never runs a command. `origin` names it in a cnc::RunError.
Words split_words(const std::string& text, const std::string& origin);

// Empty if it is not set.
std::string environment_variable(const char* name);

}  // namespace cncc::driver
