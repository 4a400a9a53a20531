#include "sema/analyse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "model/checksum.hpp"
#include "sema/inline.hpp"
#include "sema/warnings.hpp"
#include "support/limits.hpp"
#include "syntax/parse.hpp"

namespace cncc::sema {
namespace {

namespace fs = std::filesystem;

std::optional<int> load_source(const fs::path& path, std::optional<SourceRange> used_at, Sources& sources,
                               Diagnostics& diagnostics) {
  try {
    return sources.load(path, used_at);
  } catch (const std::system_error& error) {
    const bool too_large = error.code() == std::errc::file_too_large;
    diagnostics.report({too_large ? Code::limit : Code::unreadable_file, used_at,
                        too_large ? fmt::format("'{}' is larger than {} bytes", path.string(), limits::source_bytes)
                                  : fmt::format("cannot read '{}': {}", path.string(), error.code().message())});
    return std::nullopt;
  }
}

// Checkpoints hold it, so it must stay the same from release to release.
std::string fingerprint(const Sources& sources, std::vector<std::string> definitions) {
  std::string text;
  for (const SourceFile& file : sources.files()) text += file.text();
  std::ranges::sort(definitions);
  for (const std::string& definition : definitions) text += definition + ';';
  std::erase_if(text, [](char each) { return each == ' ' || each == '\t' || each == '\n'; });
  return cnc::checksum_text(cnc::checksum(0, std::as_bytes(std::span(text))));
}

class Analysis {
 public:
  Analysis(const std::vector<fs::path>& search_paths, Sources& sources, Diagnostics& diagnostics)
      : search_paths_(search_paths), sources_(sources), diagnostics_(diagnostics) {}

  std::optional<ir::Graph> top_graph(int file, const std::vector<std::string>& definitions) {
    const int earlier_errors = diagnostics_.error_count();
    const syntax::File parsed = syntax::parse(sources_, file, diagnostics_);
    const std::optional<Settings> settings = settings_of(definitions, parsed, diagnostics_);
    std::optional<ir::Graph> graph = settings ? graph_of(file, parsed, *settings, earlier_errors) : std::nullopt;
    if (graph) graph->fingerprint = fingerprint(sources_, definitions);
    return graph;
  }

 private:
  std::optional<ir::Graph> graph_of(int file, const syntax::File& parsed, const Settings& settings,
                                    int earlier_errors) {
    Unit unit(parsed, sources_, diagnostics_);
    unit.graph.name = sources_.file(file).path().stem().string();
    lower_declarations(unit, settings);
    lower_derivations(unit);
    lower_steps(unit);
    NameTable uses("use", parsed.lost_names, diagnostics_);
    chain_.emplace_back(file, settings);
    for (const syntax::Use& use : parsed.uses) {
      if (uses.declare(use.name, 0)) add_use(unit, use);
    }
    chain_.pop_back();
    lower_directives(unit);
    lower_coarse_steps(unit);
    lower_stop(unit);
    if (diagnostics_.error_count() > earlier_errors) return std::nullopt;
    warn(unit.graph, file, unit.idle_items, diagnostics_);
    return std::move(unit.graph);
  }

  void add_use(Unit& unit, const syntax::Use& use) {
    const int earlier_errors = diagnostics_.error_count();
    const std::optional<Instances> instances = instances_of(unit, use);
    if (!instances) return;
    if (++uses_ > limits::uses) {
      // Each file that is cut short must fail, or it would pass for a smaller graph.
      diagnostics_.report(Code::limit, use.name.range, fmt::format("a graph has at most {} uses", limits::uses));
      return;
    }
    const std::optional<fs::path> path = locate(use.path);
    const std::optional<int> file = path ? load_source(*path, use.path.range, sources_, diagnostics_) : std::nullopt;
    if (!file) return;
    // A file that uses itself has had its syntax errors reported.
    Diagnostics repeated;
    const bool is_open = std::ranges::any_of(chain_, [&](const auto& link) { return is_same_file(link.first, *file); });
    const syntax::File parsed = syntax::parse(sources_, *file, is_open ? repeated : diagnostics_);
    const std::optional<Settings> settings = settings_of(unit, use, parsed);
    if (!settings || is_recursive(*file, *settings, use.path) || repeated.has_errors()) return;
    if (const std::optional<ir::Graph> used = graph_of(*file, parsed, *settings, earlier_errors))
      inline_graph(unit, {use, *instances, *used, *file, settable_names(parsed)});
  }

  std::optional<fs::path> locate(const syntax::Text& name) {
    std::vector<fs::path> folders = search_paths_;
    folders.insert(folders.begin(), sources_.file(name.range.file).path().parent_path());
    for (const fs::path& folder : folders) {
      std::error_code ignored;
      if (fs::is_regular_file(folder / name.text, ignored)) return folder / name.text;
    }
    diagnostics_.report(Code::unreadable_file, name.range, fmt::format("cannot find \"{}\"", name.text),
                        "a used file lies beside this one, in a folder given with -I, or in the standard library");
    return std::nullopt;
  }

  [[nodiscard]] bool is_same_file(int a, int b) const {
    std::error_code ignored;
    return fs::equivalent(sources_.file(a).path(), sources_.file(b).path(), ignored);
  }

  bool is_recursive(int file, const Settings& settings, const syntax::Text& name) {
    const auto repeats = [&](const auto& link) { return link.second == settings && is_same_file(link.first, file); };
    if (std::ranges::none_of(chain_, repeats)) return false;
    diagnostics_.report(
        Code::recursive_use, name.range,
        fmt::format("\"{}\" uses itself{}", name.text, settings == Settings{} ? "" : " with the same constants"),
        "count a constant down, and end there: (..., LEVELS = LEVELS - 1) where LEVELS > 1;");
    return true;
  }

  const std::vector<fs::path>& search_paths_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  std::size_t uses_ = 0;
  std::vector<std::pair<int, Settings>> chain_;  // The files whose uses are being read, outermost first.
};

}  // namespace

std::optional<ir::Graph> analyse(const fs::path& file, const std::vector<fs::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics, const std::vector<std::string>& definitions) {
  const std::optional<int> number = load_source(file, std::nullopt, sources, diagnostics);
  return number ? Analysis(search_paths, sources, diagnostics).top_graph(*number, definitions) : std::nullopt;
}

std::optional<ir::Graph> analyse(int file, const std::vector<fs::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics) {
  return Analysis(search_paths, sources, diagnostics).top_graph(file, {});
}

}  // namespace cncc::sema
