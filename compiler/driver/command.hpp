// One of cncc's commands, and the options that several share.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "driver/build.hpp"
#include "driver/process.hpp"
#include "model/command_line.hpp"

namespace cncc::driver {

struct Command {
  std::string_view name;
  std::string_view synopsis;  // What follows the name.
  std::string_view summary;   // One line, with no full stop.
  std::string_view details;
  std::vector<cnc::Option> options;  // Other than --help.
  std::vector<std::string_view> examples;

  // Returns the exit status. May throw GraphError, cnc::UsageError and cnc::RunError.
  int (*run)(const cnc::CommandLine& line) = nullptr;

  bool helps_with_file = false;  // Given FILE and --help, `run` is called, to describe that graph.
};

inline constexpr cnc::Option include_option{"-I", "DIR", "Also look here for graphs and C++ headers"};
inline constexpr cnc::Option define_option{"-D", "NAME=VALUE", "Set a const or a type of the graph"};
inline constexpr cnc::Option fast_math_option{"--fast-math", "",
                                              "Let the C++ compiler reorder floating-point arithmetic"};
inline constexpr cnc::Option gpu_option{"--gpu", "", "Also build for an NVIDIA GPU; needs nvcc"};
inline constexpr cnc::Option trap_nan_option{"--trap-nan", "",
                                             "End the run with the step where a NaN or an infinity began"};
inline constexpr cnc::Option debug_option{"--debug", "",
                                          "Build without optimisation, so that gdb can look into bodies"};
inline constexpr cnc::Option ranks_option{"--ranks", "P", "The number of MPI ranks"};

// `own`, then the options of a build and of a run.
std::vector<cnc::Option> with_run_options(std::vector<cnc::Option> own);

// The first operand is the graph. Where no such file exists, it is looked for as a `use` would.
BuildRequest build_request(const cnc::CommandLine& line);

// Throws cnc::UsageError if anything follows the graph's name.
void expect_one_operand(const cnc::CommandLine& line);

// The value of -o. `what` is its name in the synopsis.
fs::path output_path(const cnc::CommandLine& line, std::string_view what);

// The default of --name, from a file's. It is what CMake's MAKE_C_IDENTIFIER gives, so cnc_add_graph chooses the same.
std::string made_identifier(std::string text);

// The parameters and the run options, for a built program.
Words program_arguments(const cnc::CommandLine& line);

// The value of --ranks, or 1.
int rank_count(const cnc::CommandLine& line);

// The command that starts a program on this many ranks.
Words launch_command(const fs::path& program, int ranks);

// Runs such a command. Throws cnc::RunError if a signal kills a rank, which then cannot say so itself.
ProcessResult run_program(const Words& command, Capture capture);

}  // namespace cncc::driver
