#include "cli/overwrites.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "model/array_path.hpp"
#include "model/errors.hpp"

namespace cnc {

void refuse_overwrites(const RunOptions& options, const Signature& signature) {
  namespace fs = std::filesystem;
  const auto check = [&](std::string_view option, const std::string& path) {
    std::error_code absent;
    if (!fs::is_regular_file(path, absent)) return;
    const auto refuse = [&](std::string_view victim) {
      throw UsageError(fmt::format("{} '{}' would overwrite {}", option, path, victim));
    };
    // A built program does not know where its graph lies.
    if (fs::canonical(path, absent).extension() == ".cnc") refuse("a graph");
    if (fs::equivalent(path, "/proc/self/exe", absent)) refuse("this program");
    if (option == "--out") return;
    for (std::size_t i = 0; i < options.inputs.size(); ++i) {
      const std::optional<InputSource>& input = options.inputs[i];
      if (input && fs::equivalent(path, parse_array_path(input->path).file, absent))
        refuse("the input " + signature.inputs[i].name);
    }
  };
  for (const OutputSink& sink : options.outputs) {
    if (sink.kind == OutputSink::Kind::file) check("--out", parse_array_path(sink.path).file);
  }
  if (options.stats_path) check("--stats", *options.stats_path);
  if (options.trace_path) check("--trace", *options.trace_path);
}

}  // namespace cnc
