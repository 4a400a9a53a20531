#include <fmt/core.h>

#include "driver/collections_picture.hpp"
#include "driver/commands.hpp"
#include "driver/tiled.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

std::string picture_format(const fs::path& output) {
  for (const char* format : {"dot", "svg", "png", "pdf"}) {
    if (output.extension() == fmt::format(".{}", format)) return format;
  }
  throw cnc::UsageError(
      fmt::format("the name of the picture '{}' must end in .dot, .svg, .png or .pdf", output.string()));
}

fs::path graphviz() {
  try {
    return find_program("dot");
  } catch (const cnc::RunError&) {
    throw cnc::RunError("cannot find Graphviz's dot: install the package graphviz, or write a .dot file");
  }
}

std::string rendered(const std::string& dot, const std::string& format) {
  const ScratchFolder scratch;
  const fs::path source = scratch.path() / "picture.dot";
  write_file(source, dot);
  ProcessResult result = run_process({graphviz(), "-T" + format, source}, Capture::output);
  if (result.status != 0) throw cnc::RunError("Graphviz's dot could not draw the picture");
  return std::move(result.output);
}

ProcessResult draw_collections(const cnc::CommandLine& line) {
  if (line.has("--ranks") || !program_arguments(line).empty()) {
    throw cnc::UsageError("parameters and run options matter only to the tiles: add --tiles");
  }
  const BuildRequest request = build_request(line);
  const CheckedGraph checked(request.source);
  request.destinations.keep_off(checked);
  std::fputs(checked.messages().c_str(), stderr);
  return {0, collections_picture(checked.graph(), checked.sources())};
}

// Only the built program knows the sizes of the items' types, on which its choice of tiles depends.
ProcessResult draw_tiles(const cnc::CommandLine& line) {
  Words command = program_arguments(line);
  append(command, {"--dot", fmt::format("--ranks={}", rank_count(line))});
  command.insert(command.begin(), build_tiled(build_request(line)));
  return run_process(command, Capture::output);
}

int draw_graph(const cnc::CommandLine& line) {
  const fs::path output = output_path(line, "OUT.svg");
  const std::string format = picture_format(output);
  check_writable(output);
  const ProcessResult dot = line.has("--tiles") ? draw_tiles(line) : draw_collections(line);
  if (dot.status != 0) return dot.status == 2 ? 2 : 1;
  write_file(output, format == "dot" ? dot.output : rendered(dot.output, format));
  return 0;
}

}  // namespace

Command graph_command() {
  return {"graph",
          "FILE [--tiles [NAME=VALUE]...] -o OUT.svg [options]",
          "Draw a graph's collections, or its tiles coloured by rank",
          "The tiles are those that a run with the same sizes and options would have. Needs Graphviz, except for .dot.",
          with_run_options({{"-o", "OUT.svg", "The picture to write: .dot, .svg, .png or .pdf"},
                            {"--tiles", "", "Draw the tiles, and which wait for which"},
                            ranks_option}),
          {"cncc graph heat2d.cnc -o heat.svg",
           "cncc graph sequence/edit.cnc --tiles N=600 M=400 --tile 100 --ranks 2 -o tiles.svg"},
          draw_graph};
}

}  // namespace cncc::driver
