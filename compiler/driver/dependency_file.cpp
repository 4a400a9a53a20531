#include "driver/dependency_file.hpp"

#include <sstream>

namespace cncc::driver {
namespace {

std::string unescaped(std::string_view word) {
  std::string path;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const std::string_view pair = word.substr(i, 2);
    if (pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "$$") ++i;
    path += word[i];
  }
  return path;
}

// A newline in a path is not escaped, so the path is the longest run of the last lines that names a file.
std::optional<fs::path> file_at_end(std::string_view lines) {
  for (;; lines.remove_prefix(lines.find('\n') + 1)) {
    for (const fs::path path : {unescaped(lines), std::string(lines)}) {  // GNU ld escapes nothing.
      if (std::error_code absent; is_regular_file(path, absent)) return absolute(path);
    }
    if (lines.find('\n') == std::string_view::npos) return std::nullopt;
  }
}

}  // namespace

// Both end the file with a rule `PATH:` for each file.
Dependencies listed_dependencies(const fs::path& dependency_file) {
  Dependencies listed;
  std::istringstream lines(read_file(dependency_file).value_or(""));
  std::string pending;
  for (std::string line; std::getline(lines, line);) {
    pending += line;
    if (!line.ends_with(':')) {
      pending += '\n';
      continue;
    }
    pending.pop_back();
    if (const std::optional<fs::path> file = file_at_end(pending)) {
      listed.files.push_back(*file);
    } else if (!pending.ends_with(".o")) {  // The compiler has removed its own object file.
      listed.is_complete = false;
    }
    pending.clear();
  }
  return listed;
}

}  // namespace cncc::driver
