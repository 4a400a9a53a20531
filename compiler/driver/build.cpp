#include "driver/build.hpp"

#include <algorithm>

#include "driver/compiler_messages.hpp"
#include "driver/installation.hpp"
#include "driver/terminal.hpp"
#include "driver/toolchain.hpp"
#include "emit/bodies_alone.hpp"

namespace cncc::driver {
namespace {

// The path as it was typed matters too: messages and #line repeat it.
Words graph_key(const BuildRequest& request, const Generator& generator, const Toolchain& toolchain) {
  Words key = toolchain.identity();
  append(key, {file_stamp(installation::executable()), generator.name, use_colour() ? "colour" : "plain",
               request.source.file, absolute(request.source.file)});
  for (const fs::path& folder : request.source.include_folders) append(key, {folder, absolute(folder)});
  for (const std::string& definition : request.source.definitions) append(key, {"-D", definition});
  if (request.source.debugging.traps_nan) key.emplace_back("--trap-nan");
  if (request.source.debugging.for_debugger) key.emplace_back("--debug");
  return key;
}

std::vector<fs::path> graph_inputs(const CheckedGraph& checked, const GraphSource& source) {
  std::vector<fs::path> searched = checked.folders();
  std::ranges::copy(source.search_paths(), std::back_inserter(searched));
  std::vector<fs::path> inputs;
  for (const SourceFile& file : checked.sources().files()) {
    inputs.push_back(absolute(file.path()));
    if (file.used_at()) std::ranges::copy(rival_paths(file.path(), searched), std::back_inserter(inputs));
  }
  return inputs;
}

}  // namespace

BuiltProgram build_program(const BuildRequest& request, const Generator& generator) {
  const auto started = file_clock();
  const Toolchain toolchain(request.fast_math, request.source.debugging.for_debugger);
  const Cache cache;
  const Words key = graph_key(request, generator, toolchain);
  const auto result = [&](const CacheEntry& entry) {
    for (const fs::path& input : entry.inputs) request.destinations.keep_off(input, "a file that the graph needs");
    return BuiltProgram{entry.program, use_colour() ? entry.warnings : without_colour(entry.warnings)};
  };
  if (const std::optional<CacheEntry> known = cache.find(key)) return result(*known);

  CheckedGraph checked(request.source);
  request.destinations.keep_off(checked);
  CacheEntry entry = toolchain.build(
      {request.source.file, generator.generate(checked), checked.folders(), request.source.include_folders,
       checked.graph().links, generator.options ? generator.options(checked.graph()) : Words{}},
      cache);
  entry.warnings.insert(0, checked.messages());
  std::ranges::copy(graph_inputs(checked, request.source), std::back_inserter(entry.inputs));
  // A pipe gives other text each time, and looks the same.
  if (is_regular_file(request.source.file)) cache.record(key, entry, started);
  return result(entry);
}

void check_bodies(const CheckedGraph& checked, const GraphSource& source) {
  Toolchain(/*fast_math=*/false)
      .check({source.file, emit::bodies_alone(checked.graph()), checked.folders(), source.include_folders,
              checked.graph().links});
}

}  // namespace cncc::driver
