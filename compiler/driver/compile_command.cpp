#include <fmt/core.h>

#include "driver/call_header.hpp"
#include "driver/commands.hpp"
#include "driver/tiled.hpp"
#include "emit/signature.hpp"
#include "model/errors.hpp"
#include "sema/names.hpp"

namespace cncc::driver {
namespace {

std::string graph_namespace(const cnc::CommandLine& line, const fs::path& file) {
  const std::string name = line.last("--name").value_or(made_identifier(file.stem()));
  Diagnostics objections;
  sema::check_cpp_name({name, {}}, objections);
  if (name != made_identifier(name) || objections.has_errors() || name == "main") {
    throw cnc::UsageError(fmt::format("'{}' cannot name a C++ namespace; choose another with --name", name));
  }
  return name;
}

std::string make_word(const fs::path& path) {
  std::string word;
  for (const char character : absolute(path).string()) {
    if (character == ' ' || character == '#') word += '\\';
    if (character == '$') word += '$';
    word += character;
  }
  return word;
}

std::string make_rule(const fs::path& target, const Sources& sources) {
  std::string rule = make_word(target) + ":";
  for (const SourceFile& file : sources.files()) rule += " " + make_word(file.path());
  return rule + '\n';
}

// A program's own main.cpp may well share the graph's name and folder.
void check_replaceable(const fs::path& file, const std::string& inner_namespace) {
  const std::string text = read_file(file).value_or("");
  if (text.empty() || text.find("namespace " + inner_namespace) != std::string::npos) return;
  throw cnc::UsageError(
      fmt::format("'{}' was not written by cncc compile; choose another folder, or another --name", file.string()));
}

int compile_graph(const cnc::CommandLine& line) {
  expect_one_operand(line);
  const BuildRequest request = build_request(line);
  const GraphSource& source = request.source;
  if (const auto pass = line.last("--dump-after")) {
    fmt::print("{}", dump_after(source, *pass));
    return 0;
  }
  const fs::path folder = output_path(line, "DIR");
  const std::string name = graph_namespace(line, source.file);

  CheckedGraph checked(source);
  const std::string inner = definitions_namespace(name);
  request.destinations.keep_off(checked);
  for (const char* extension : {".hpp", ".cpp"}) {
    check_replaceable(folder / (name + extension), inner);
    request.destinations.keep_off(folder / (name + extension), "the graph's C++");
  }
  const std::string definitions =
      request.gpu ? gpu_definitions(checked, Nvcc(request), inner) : tiled_definitions(checked, inner);
  std::fputs(checked.messages().c_str(), stderr);

  std::error_code reported_on_writing;
  create_directories(folder, reported_on_writing);
  write_file(folder / (name + ".hpp"),
             call_header(emit::signature_of(checked.graph()), name, checked.graph().links, request.gpu));
  write_file(folder / (name + ".cpp"), definitions);
  if (const auto path = line.last("--depfile"))
    write_file(*path, make_rule(folder / (name + ".cpp"), checked.sources()));
  return 0;
}

}  // namespace

Command compile_command() {
  return {"compile",
          "FILE -o DIR [options]",
          "Write a graph as C++, to call from your own program",
          "Writes NAME.hpp, which declares NAME::run, and NAME.cpp. Build them with `pkg-config --cflags --libs cnc`,\n"
          "or let CMake's cnc_add_graph do all of it.",
          {{"-o", "DIR", "The folder to write to"},
           {"--name", "NAME", "The files' and the namespace's name (default: the graph's)"},
           {"--depfile", "FILE", "Write the graphs that were read, as a Make rule"},
           include_option,
           define_option,
           gpu_option,
           trap_nan_option,
           debug_option,
           dump_option},
          {"cncc compile heat2d.cnc -o generated"},
          compile_graph};
}

}  // namespace cncc::driver
