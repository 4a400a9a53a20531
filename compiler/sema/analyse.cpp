#include "sema/analyse.hpp"

#include <fmt/core.h>

#include <system_error>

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

class Analysis {
 public:
  Analysis(const std::vector<fs::path>& search_paths, Sources& sources, Diagnostics& diagnostics)
      : search_paths_(search_paths), sources_(sources), diagnostics_(diagnostics) {}

  std::optional<ir::Graph> graph_of(int file) {
    const int earlier_errors = diagnostics_.error_count();
    const syntax::File parsed = syntax::parse(sources_, file, diagnostics_);
    Unit unit(parsed, sources_, diagnostics_);
    unit.graph.name = sources_.file(file).path().stem().string();
    lower_declarations(unit);
    lower_steps(unit);
    NameTable uses("use", parsed.lost_names, diagnostics_);
    for (const syntax::Use& use : parsed.uses) {
      if (!uses.declare(use.name, 0)) continue;
      if (const std::optional<ir::Graph> used = used_graph(use)) inline_graph(unit, use, *used);
    }
    lower_directives(unit);
    lower_coarse_steps(unit);
    if (diagnostics_.error_count() > earlier_errors) return std::nullopt;
    warn(unit.graph, file, diagnostics_);
    return std::move(unit.graph);
  }

 private:
  std::optional<ir::Graph> used_graph(const syntax::Use& use) {
    if (++uses_ > limits::uses) {
      // Each file that is cut short must fail, or it would pass for a smaller graph.
      diagnostics_.report(Code::limit, use.name.range, fmt::format("a graph has at most {} uses", limits::uses));
      return std::nullopt;
    }
    const std::optional<fs::path> path = locate(use.path);
    if (!path || is_recursive(*path, use.path)) return std::nullopt;
    const std::optional<int> file = load_source(*path, use.path.range, sources_, diagnostics_);
    return file ? graph_of(*file) : std::nullopt;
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

  bool is_recursive(const fs::path& path, const syntax::Text& name) {
    for (std::optional<SourceRange> user = name.range; user; user = sources_.file(user->file).used_at()) {
      std::error_code ignored;
      if (!fs::equivalent(path, sources_.file(user->file).path(), ignored)) continue;
      diagnostics_.report(Code::recursive_use, name.range, fmt::format("\"{}\" uses itself", name.text));
      return true;
    }
    return false;
  }

  const std::vector<fs::path>& search_paths_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  std::size_t uses_ = 0;
};

}  // namespace

std::optional<ir::Graph> analyse(const fs::path& file, const std::vector<fs::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics) {
  const std::optional<int> number = load_source(file, std::nullopt, sources, diagnostics);
  return number ? analyse(*number, search_paths, sources, diagnostics) : std::nullopt;
}

std::optional<ir::Graph> analyse(int file, const std::vector<fs::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics) {
  return Analysis(search_paths, sources, diagnostics).graph_of(file);
}

}  // namespace cncc::sema
