// A built program's command line, checked against its signature.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/settings.hpp"
#include "model/signature.hpp"
#include "model/tuning.hpp"

namespace cnc {

struct InputSource {
  std::string path;  // Empty for random values.
  std::uint64_t seed = 0;
};

struct OutputSink {
  enum class Kind { print, discard, file };

  Kind kind = Kind::print;
  std::string path;
};

struct WatchRequest {
  int output = 0;
  Index every = 1;
};

// Each list is in the signature's order.
struct RunOptions {
  enum class Action { run, help, explain, explain_as_json, draw };

  Action action = Action::run;
  std::vector<std::optional<Index>> sizes;
  std::vector<std::optional<std::string>> values;
  std::vector<std::optional<InputSource>> inputs;  // All are there when the action is `run`.
  std::vector<OutputSink> outputs;
  Tuning tuning;
  std::optional<std::string> stats_path;
  std::optional<std::string> trace_path;
  bool progress = false;
  std::vector<WatchRequest> watches;
  std::optional<std::string> checkpoint_folder;
  double checkpoint_seconds = 600;
  std::optional<double> memory;
  std::optional<int> explained_ranks;
  gpu::Settings device;
};

// Throws UsageError.
RunOptions parse_run_options(std::span<const std::string> words, const Signature& signature);

// The options that a call from C++ takes: tuning and reports. Throws UsageError.
RunOptions parse_call_options(std::span<const std::string> words);

// The arguments of a call through the C interface: parameters, and the options of a call from C++, which are also
// copied to `call_options`. If it `explains`, it takes --json, --dot and --ranks too. Throws UsageError.
RunOptions parse_library_options(std::span<const std::string> words, const Signature& signature, bool explains,
                                 std::vector<std::string>& call_options);

// `command` is how the user started the program.
std::string program_help(const std::string& command, const Signature& signature);

}  // namespace cnc
