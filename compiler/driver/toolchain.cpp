#include "driver/toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "driver/compiler_messages.hpp"
#include "driver/dependency_file.hpp"
#include "driver/installation.hpp"
#include "driver/terminal.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

// Machines that share a home folder must not share programs built with -march=native.
std::string processor_identity() {
  std::string identity;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line) && !line.empty();) {
    for (const char* field : {"model", "flags", "Features", "CPU part"}) {
      if (line.starts_with(field)) identity += line;
    }
  }
  return identity;
}

// Likely mistakes. Unused names are not among them: a body is given all that it may name.
const Words warning_options{"-Wall", "-Wno-unused", "-Wunused-value", "-Wno-sign-compare"};

// The runtime reports these as failures; see cli/early_exit.hpp.
constexpr const char* wrapped_exits = "-Wl,--wrap=exit,--wrap=quick_exit,--wrap=_Exit,--wrap=_exit,--wrap=pthread_exit";

bool names_processor(const std::string& option) {
  return option.starts_with("-march=") || option.starts_with("-mcpu=");
}

Words ask_pkg_config(const std::string& question, const std::string& package) {
  ProcessResult answer = run_process({installation::pkg_config(), question, "--", package}, Capture::output);
  if (answer.status != 0) throw cnc::RunError(fmt::format("pkg-config cannot describe '{}'", package));
  std::erase(answer.output, '\n');
  return split_words(answer.output, "pkg-config's answer");
}

bool accepts(Words compiler, const Words& options) {
  append(compiler, options);
  append(compiler, {"-Werror", "-fsyntax-only", "-x", "c++", "/dev/null"});
  return run_process(compiler, Capture::output_and_errors).status == 0;
}

Words search_options(const CppProgram& source, const LibraryOptions& libraries) {
  Words search;
  for (const fs::path& folder : source.source_folders) append(search, {"-iquote", absolute(folder)});
  append(search, {"-I", installation::include_folder()});
  for (const fs::path& folder : source.include_folders) append(search, {"-I", absolute(folder)});
  append(search, libraries.compile);
  append(search, source.options);
  return search;
}

void print_messages(const std::string& messages) {
  std::fputs((use_colour() ? messages : without_colour(messages)).c_str(), stderr);
}

}  // namespace

LibraryOptions find_libraries(const std::vector<std::string>& links) {
  LibraryOptions options;
  for (const std::string& name : links) {
    if (run_process({installation::pkg_config(), "--exists", "--", name}).status != 0) {
      options.link.push_back("-l" + name);
      continue;
    }
    append(options.compile, ask_pkg_config("--cflags", name));
    for (const std::string& word : ask_pkg_config("--libs", name)) {
      options.link.push_back(word);
      if (word.starts_with("-L")) append(options.link, {"-Xlinker", "-rpath", "-Xlinker", word.substr(2)});
    }
    for (const std::string& folder : ask_pkg_config("--variable=pcfiledir", name)) {
      options.descriptions.push_back(fs::absolute(folder) / (name + ".pc"));
    }
  }
  return options;
}

std::vector<fs::path> rival_paths(const fs::path& found, const std::vector<fs::path>& folders) {
  std::vector<fs::path> rivals;
  for (const fs::path& home : folders) {
    const fs::path name = absolute(found).lexically_normal().lexically_relative(absolute(home).lexically_normal());
    if (name.empty() || *name.begin() == "..") continue;
    for (const fs::path& folder : folders) rivals.push_back(absolute(folder) / name);
  }
  return rivals;
}

Words cpp_compiler() {
  const Words chosen = split_words(environment_variable("CXX"), "CXX");
  return chosen.empty() ? Words{installation::default_compiler()} : chosen;
}

Toolchain::Toolchain(bool fast_math, bool for_debugger)
    : compiler_(cpp_compiler()), options_(installation::graph_options()) {
  if (fast_math) append(options_, {"-ffast-math", "-ffp-contract=fast", "-ftree-slp-vectorize"});
  if (for_debugger) append(options_, {"-O0", "-g"});
  const Words chosen = split_words(environment_variable("CXXFLAGS"), "CXXFLAGS");
  if (std::ranges::none_of(chosen, names_processor) && std::ranges::none_of(compiler_, names_processor)) {
    options_.emplace_back("-march=native");
  }
  append(options_, chosen);
}

Words Toolchain::identity() const {
  Words words{file_stamp(find_program(compiler_[0])), file_stamp(installation::runtime_archive()),
              processor_identity()};
  append(words, compiler_);
  append(words, options_);
  append(words, installation::link_options());
  bool may_name_relative_paths = !environment_variable("CXXFLAGS").empty();
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"}) {
    words.push_back(environment_variable(name));
    may_name_relative_paths |= !words.back().empty();
  }
  if (may_name_relative_paths) words.push_back(fs::current_path());
  append(words, installation::gcc_options());
  return words;
}

CacheEntry Toolchain::build(const CppProgram& source, const Cache& cache) const {
  const auto started = file_clock();
  const LibraryOptions libraries = find_libraries(source.links);
  const Words search = search_options(source, libraries);

  Words key = identity();
  append(key, search);
  append(key, libraries.link);
  key.push_back(source.text);
  if (std::optional<CacheEntry> known = cache.find(key)) return *known;

  ScratchFolder folder(cache.make_room());
  const fs::path text = folder.path() / "generated.cpp";
  const fs::path compiled_from = folder.path() / "compiler.d";
  const fs::path linked_from = folder.path() / "linker.d";
  CacheEntry entry{folder.path() / "program"};
  write_file(text, source.text);

  Words command = compiler_;
  if (accepts(compiler_, installation::gcc_options())) append(command, installation::gcc_options());
  append(command, {"-pipe", "-fdiagnostics-color=always", wrapped_exits, text});
  append(command, {"-o", entry.program, "-MD", "-MP", "-MF", compiled_from, installation::runtime_archive()});
  append(command, {"-Xlinker", "--dependency-file=" + linked_from.string()});
  for (const Words& more : {search, warning_options, options_, libraries.link, installation::link_options()})
    append(command, more);
  const ProcessResult built = run_compiler(command);
  entry.warnings = messages_for_author(built.output + built.errors);
  if (built.status != 0 || !exists(entry.program)) fail(source, "could not build", entry.warnings);
  folder.keep();

  std::vector<fs::path> searched = source.source_folders;
  searched.insert(searched.end(), source.include_folders.begin(), source.include_folders.end());
  std::set<fs::path> inputs(libraries.descriptions.begin(), libraries.descriptions.end());
  const Dependencies headers = listed_dependencies(compiled_from);
  const Dependencies linked = listed_dependencies(linked_from);
  entry.knows_inputs = headers.is_complete && linked.is_complete;
  for (const fs::path& header : headers.files) {
    inputs.insert(header);
    for (const fs::path& rival : rival_paths(header, searched)) inputs.insert(rival);
  }
  inputs.insert(linked.files.begin(), linked.files.end());
  entry.inputs.assign(inputs.begin(), inputs.end());
  cache.record(key, entry, started);
  return entry;
}

void Toolchain::check(const CppProgram& source) const {
  const ScratchFolder folder;
  const fs::path text = folder.path() / "generated.cpp";
  write_file(text, source.text);
  Words command = compiler_;
  // A tab counts as one column, as in cncc's own messages.
  append(command, {"-fsyntax-only", "-fdiagnostics-color=always", "-ftabstop=1", text});
  for (const Words& more : {search_options(source, find_libraries(source.links)), warning_options, options_})
    append(command, more);
  const ProcessResult checked = run_compiler(command);
  const std::string messages = messages_for_author(checked.output + checked.errors);
  if (checked.status != 0) fail(source, "found errors in", messages);
  print_messages(messages);
}

void Toolchain::fail(const CppProgram& source, std::string_view work, const std::string& messages) const {
  print_messages(messages);
  throw cnc::RunError(fmt::format("{} {} the C++ of {}", compiler_.back(), work, source.name));
}

}  // namespace cncc::driver
