#include "driver/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "driver/help.hpp"
#include "driver/installation.hpp"
#include "driver/terminal.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

const Command& command_named(const std::string& name) {
  const std::vector<Command>& commands = all_commands();
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  if (name.ends_with(".cnc")) throw cnc::UsageError(fmt::format("a command comes first, as in: cncc run {}", name));

  std::vector<std::string> names{"help", "--help", "--version"};
  for (const Command& command : commands) names.emplace_back(command.name);
  const std::string hint = cnc::did_you_mean(name, names);
  throw cnc::UsageError(fmt::format("unknown {} '{}'{}", name.starts_with('-') ? "option" : "command", name,
                                    hint.empty() ? "; cncc --help lists the commands" : hint));
}

std::string help_on(std::span<const std::string> topic) {
  if (topic.empty() || topic[0] == "help") return overview(all_commands());
  return topic[0] == "--man" ? man_page(all_commands()) : command_help(command_named(topic[0]));
}

int dispatch(std::span<const std::string> words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", overview(all_commands()));
    return 2;
  }
  if (words[0] == "--version") {
    fmt::print("cncc {}\n", installation::version());
    return 0;
  }
  if (words[0] == "help" || words[0] == "--help" || words[0] == "-h") {
    fmt::print("{}", help_on(words.subspan(1)));
    return 0;
  }
  const Command& command = command_named(words[0]);
  const cnc::CommandLine line = cnc::parse_command_line(words.subspan(1), accepted_options(command));
  if (line.has("--help") && (line.operands.empty() || !command.helps_with_file)) {
    fmt::print("{}", command_help(command));
    return 0;
  }
  return command.run(line);
}

}  // namespace

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
      check_command(),   run_command(),   build_command(), compile_command(),   verify_command(),
      explain_command(), graph_command(), tune_command(),  calibrate_command(), lsp_command(),
  };
  return commands;
}

int run_cncc(std::span<const std::string> words) {
  try {
    const int status = dispatch(words);
    if (std::fflush(stdout) != 0) throw cnc::RunError("cannot write to standard output");
    return status;
  } catch (const GraphError& error) {
    std::fputs(error.diagnostics.c_str(), stderr);
  } catch (const cnc::UsageError& error) {
    print_error(error.what());
    return 2;
  } catch (const Interrupted& interrupted) {
    std::raise(interrupted.signal);
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const isl::exception&) {
    print_error("internal error in the analysis of this graph; please report it, with the file");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return 1;
}

}  // namespace cncc::driver
