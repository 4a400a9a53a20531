#include "driver/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstring>

#include "driver/installation.hpp"
#include "model/errors.hpp"

namespace cncc::driver {

std::vector<cnc::Option> with_run_options(std::vector<cnc::Option> own) {
  own.insert(own.end(), cnc::run_options.begin(), cnc::run_options.end());
  own.insert(own.end(), {include_option, define_option, fast_math_option, gpu_option, trap_nan_option, debug_option});
  return own;
}

BuildRequest build_request(const cnc::CommandLine& line) {
  if (line.operands.empty() || line.operands[0].empty()) throw cnc::UsageError("name a .cnc file");
  BuildRequest request{{line.operands[0], {}}, line.has("--fast-math"), line.has("--gpu")};
  for (const std::string& folder : line.all("-I")) request.source.include_folders.emplace_back(folder);
  request.source.definitions = line.all("-D");
  request.source.debugging = {.traps_nan = line.has("--trap-nan"), .for_debugger = line.has("--debug")};
  if (request.gpu && request.source.debugging.traps_nan)
    throw cnc::UsageError("--trap-nan checks steps only on the CPU; leave out --gpu");

  std::error_code reported_on_reading;
  for (const fs::path& folder : request.source.search_paths()) {
    if (!exists(request.source.file, reported_on_reading) &&
        exists(folder / request.source.file, reported_on_reading)) {
      request.source.file = folder / request.source.file;
    }
  }
  request.destinations = Destinations(line);
  request.destinations.keep_off(request.source.file, "the graph");
  return request;
}

void expect_one_operand(const cnc::CommandLine& line) {
  if (line.operands.size() < 2) return;
  const std::string& extra = line.operands[1];
  const bool is_parameter = extra.find('=') != std::string::npos;
  throw cnc::UsageError(fmt::format("unexpected argument '{}'; {}", extra,
                                    is_parameter ? "parameters are given when the graph runs" : "name one .cnc file"));
}

fs::path output_path(const cnc::CommandLine& line, std::string_view what) {
  const std::optional<std::string> path = line.last("-o");
  if (!path) throw cnc::UsageError(fmt::format("say where to write: -o {}", what));
  return *path;
}

std::string made_identifier(std::string text) {
  std::ranges::replace_if(text, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
  return text.empty() || std::isdigit(text[0]) != 0 ? "_" + text : text;
}

Words program_arguments(const cnc::CommandLine& line) {
  Words words;
  for (const auto& [name, value] : line.options) {
    // One word each, so that mpirun takes no value for an option of its own.
    if (std::ranges::count(cnc::run_options, name, &cnc::Option::name) > 0 ||
        std::ranges::count(cnc::long_run_options, name, &cnc::Option::name) > 0) {
      words.push_back(value.empty() ? name : name + "=" + value);
    }
  }
  for (std::size_t i = 1; i < line.operands.size(); ++i) {
    const std::string& word = line.operands[i];
    if (word.find('=') == std::string::npos) {
      throw cnc::UsageError(fmt::format("unexpected argument '{}'; a parameter is given as NAME=VALUE", word));
    }
    words.push_back(word);
  }
  return words;
}

int rank_count(const cnc::CommandLine& line) {
  return static_cast<int>(cnc::parse_positive("--ranks", line.last("--ranks").value_or("1"), cnc::most_ranks));
}

Words launch_command(const fs::path& program, int ranks) {
  if (ranks == 1) return {program};
  // By default Open MPI binds a rank to one core, which starves its threads.
  return {installation::mpirun(), "--quiet", "--oversubscribe", "--bind-to", "none", "-n",
          std::to_string(ranks),  program};
}

ProcessResult run_program(const Words& command, Capture capture) {
  ProcessResult result = run_process(command, capture);
  const int signal = result.status - 128;
  if (signal <= 0 || signal >= NSIG) return result;
  throw cnc::RunError(fmt::format("{} was killed by signal {} ({}){}",
                                  command[0] == installation::mpirun() ? "a rank" : "the program", signal,
                                  strsignal(signal), signal == SIGKILL ? "; it may have run out of memory" : ""));
}

}  // namespace cncc::driver
