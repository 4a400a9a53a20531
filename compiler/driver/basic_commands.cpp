// check, build, run and explain.
#include <fmt/core.h>

#include "driver/commands.hpp"
#include "driver/shared_library.hpp"
#include "driver/terminal.hpp"
#include "driver/tiled.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

// Whether --dump-after has taken the command's place.
bool dumped(const cnc::CommandLine& line) {
  const std::optional<std::string> pass = line.last("--dump-after");
  if (pass) fmt::print("{}", dump_after(build_request(line).source, *pass));
  return pass.has_value();
}

int check_graph(const cnc::CommandLine& line) {
  expect_one_operand(line);
  if (dumped(line)) return 0;
  const GraphSource source = build_request(line).source;
  CheckedGraph checked(source);
  check_schedule(checked);
  std::fputs(checked.messages().c_str(), stderr);
  if (line.has("--bodies")) check_bodies(checked, source);
  return 0;
}

fs::path built_file(const cnc::CommandLine& line, const BuildRequest& request) {
  if (!line.has("--shared")) {
    if (line.has("--name")) throw cnc::UsageError("--name names the functions of a library: add --shared");
    return build_tiled(request);
  }
  const std::string name = line.last("--name").value_or(made_identifier(request.source.file.stem()));
  if (name != made_identifier(name))
    throw cnc::UsageError(fmt::format("'{}' cannot start the name of a C function; choose another --name", name));
  return build_shared(request, name);
}

int build_graph(const cnc::CommandLine& line) {
  expect_one_operand(line);
  if (dumped(line)) return 0;
  const BuildRequest request = build_request(line);
  const fs::path output = output_path(line, "PROGRAM");
  check_writable(output);
  const fs::path program = built_file(line, request);
  const std::optional<std::string> contents = read_file(program);
  if (!contents) throw cnc::RunError(fmt::format("cannot read '{}'", program.string()));
  write_file(output, *contents, FileMode::program);
  return 0;
}

int run_graph(const cnc::CommandLine& line) {
  if (dumped(line)) return 0;
  const BuildRequest request = build_request(line);
  const int ranks = line.has("--help") ? 1 : rank_count(line);
  Words arguments = line.has("--help") ? Words{"--help"} : program_arguments(line);
  // Under mpirun a rank's standard error is a pipe.
  if (ranks > 1 && errors_go_to_terminal()) arguments.emplace_back("--progress");
  Words command = launch_command(build_tiled(request), ranks);
  append(command, arguments);
  if (ranks > 1 && line.has("--checkpoint")) return run_saving_ranks(command);
  if (ranks > 1) return run_program(command, Capture::nothing).status;
  replace_process(command, line.has("--help") ? "cncc run " + line.operands[0] : command[0]);
}

int explain_graph(const cnc::CommandLine& line) {
  const BuildRequest request = build_request(line);
  Words arguments = program_arguments(line);
  append(arguments, {line.has("--json") ? "--json" : "--explain", fmt::format("--ranks={}", rank_count(line))});
  Words command{build_tiled(request)};
  append(command, arguments);
  replace_process(command, command[0]);
}

}  // namespace

Command check_command() {
  return {"check",
          "FILE [options]",
          "Prove a graph sound, for all sizes",
          "No item is written twice, every read has a producer or a fallback, and no step depends on itself.\n"
          "Prints nothing on success.",
          {{"--bodies", "", "Also have the C++ compiler check the graph's own C++"},
           include_option,
           define_option,
           dump_option},
          {"cncc check heat2d.cnc", "cncc check heat2d.cnc --bodies", "cncc check heat2d.cnc --dump-after schedule"},
          check_graph};
}

Command build_command() {
  return {"build",
          "FILE -o PROGRAM [options]",
          "Build a graph into a program, or a library with a C interface",
          "The program takes the run options, alone or under mpirun or srun with any number of ranks.\n"
          "The header cnc/library.h describes the functions of a library.",
          {{"-o", "PROGRAM", "The program or library to write"},
           {"--shared", "", "Build a shared library, for C, Fortran and other languages"},
           {"--name", "NAME", "What the names of a library's functions start with (default: the graph's)"},
           include_option,
           define_option,
           fast_math_option,
           gpu_option,
           trap_nan_option,
           debug_option,
           dump_option},
          {"cncc build heat2d.cnc -o heat", "mpirun -n 4 --bind-to none ./heat N=4000 --in initial=random",
           "cncc build --shared heat2d.cnc -o libheat2d.so"},
          build_graph};
}

Command run_command() {
  std::vector<cnc::Option> options = with_run_options({ranks_option});
  options.insert(options.end(), cnc::long_run_options.begin(), cnc::long_run_options.end());
  options.push_back(dump_option);
  return {"run",
          "FILE [NAME=VALUE]... [options]",
          "Build a graph, unless it is cached, and run it",
          "No parameter or run option causes a rebuild. A FILE that is not here is looked for in the standard library.",
          options,
          {"cncc run heat2d.cnc N=2000 --in initial=random --out result=heat.npy",
           "cncc run sequence/edit.cnc --in a=old.txt --in b=new.txt --ranks 2", "cncc run heat2d.cnc --help"},
          run_graph,
          true};
}

Command explain_command() {
  return {"explain",
          "FILE [NAME=VALUE]... [options]",
          "Show how a run would be tiled, folded and placed, and why",
          "It does not run the graph, and needs no inputs where the sizes are given.",
          with_run_options({ranks_option, {"--json", "", "Write JSON"}}),
          {"cncc explain heat2d.cnc N=4000 --ranks 4", "cncc explain heat2d.cnc N=4000 --tile 32 --json"},
          explain_graph};
}

}  // namespace cncc::driver
