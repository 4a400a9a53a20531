#include "support/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "support/limits.hpp"

namespace cncc {
namespace {

// A source line as shown, and the columns to underline.
struct Excerpt {
  std::string text;
  std::size_t indent = 0;
  std::size_t width = 0;
};

// Widens tabs, hides bytes that a terminal would act on, and shortens a very long line around the range.
Excerpt make_excerpt(const SourceFile& file, SourceRange range) {
  constexpr int margin = 120;
  constexpr std::string_view ellipsis = "...";
  const Position start = file.position(range.begin);
  const Position end = file.position(range.end);
  std::string_view line = file.line(start.line);
  line = line.substr(0, find_non_text(line).value_or(line.size()));

  Excerpt excerpt;
  if (start.column > margin + 1) excerpt = {std::string(ellipsis), ellipsis.size(), 0};
  int column = 0;
  for (const char byte : line) {
    const bool starts_column = !is_continuation(byte);
    if (starts_column) ++column;
    if (column < start.column - margin) continue;
    if (column > start.column + margin) {
      excerpt.text += ellipsis;
      break;
    }
    const std::size_t width = byte == '\t' ? 4 : 1;
    const bool is_control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
    excerpt.text.append(width, is_control ? ' ' : byte);
    if (!starts_column) continue;
    if (column < start.column) {
      excerpt.indent += width;
    } else if (end.line > start.line || column < end.column) {
      excerpt.width += width;
    }
  }
  return excerpt;
}

class Renderer {
 public:
  Renderer(const Sources& sources, bool colour) : sources_(sources), colour_(colour) {}

  [[nodiscard]] std::string text(const Diagnostic& diagnostic) const {
    const auto& [name, severity] = info(diagnostic.code);
    const std::string label = severity == Severity::error ? paint(red, "error:") : paint(magenta, "warning:");
    std::string result = fmt::format("{} {} {} [{}]\n", place(diagnostic.range), label, diagnostic.message, name);
    if (diagnostic.range) result += quote(*diagnostic.range);
    if (!diagnostic.help.empty()) result += fmt::format("      = {} {}\n", paint(bold, "help:"), diagnostic.help);
    for (const Diagnostic::Note& note : diagnostic.notes) result += note_text(note.range, note.message);

    std::set<std::string> shown;  // A file that uses itself passes through one line many times.
    for (std::optional<SourceRange> at = diagnostic.range; at;) {
      at = sources_.file(at->file).used_at();
      const std::string note = at ? note_text(*at, "in the graph used here") : "";
      if (shown.insert(note).second) result += note;
    }
    return result;
  }

 private:
  static constexpr std::string_view bold = "1", red = "1;31", green = "1;32", magenta = "1;35", cyan = "1;36";

  [[nodiscard]] std::string paint(std::string_view style, std::string_view text) const {
    return colour_ ? fmt::format("\x1B[{}m{}\x1B[0m", style, text) : std::string(text);
  }

  [[nodiscard]] std::string place(const std::optional<SourceRange>& range) const {
    if (!range) return paint(bold, "cncc:");
    const SourceFile& file = sources_.file(range->file);
    const auto [line, column] = file.position(range->begin);
    return paint(bold, fmt::format("{}:{}:{}:", file.path().string(), line, column));
  }

  [[nodiscard]] std::string quote(SourceRange range) const {
    const SourceFile& file = sources_.file(range.file);
    const Excerpt excerpt = make_excerpt(file, range);
    const std::string underline = fmt::format("{:~<{}}", '^', std::max<std::size_t>(excerpt.width, 1));
    return fmt::format("{:5} | {}\n      | {}{}\n", file.position(range.begin).line, excerpt.text,
                       std::string(excerpt.indent, ' '), paint(green, underline));
  }

  [[nodiscard]] std::string note_text(SourceRange range, std::string_view message) const {
    return fmt::format("{} {} {}\n{}", place(range), paint(cyan, "note:"), message, quote(range));
  }

  const Sources& sources_;
  bool colour_;
};

}  // namespace

void Diagnostics::report(Diagnostic diagnostic) {
  if (info(diagnostic.code).severity == Severity::error) ++error_count_;
  all_.push_back(std::move(diagnostic));
}

void Diagnostics::report(Code code, SourceRange range, std::string message, std::string help) {
  report({code, range, std::move(message), std::move(help), {}});
}

std::string render(const Diagnostics& diagnostics, const Sources& sources, bool colour) {
  std::vector<Diagnostic> sorted = diagnostics.all();
  std::ranges::stable_sort(sorted, {}, [](const Diagnostic& diagnostic) {
    const SourceRange range = diagnostic.range.value_or(SourceRange{});
    return std::pair(range.file, range.begin);
  });

  const Renderer renderer(sources, colour);
  std::set<std::tuple<std::filesystem::path, std::size_t, std::string>> seen;  // A file may be used many times.
  std::string text;
  std::size_t count = 0;
  for (const Diagnostic& diagnostic : sorted) {
    const auto& at = diagnostic.range;
    if (at && !seen.emplace(sources.file(at->file).path(), at->begin, diagnostic.message).second) continue;
    if (++count <= limits::errors_shown) text += renderer.text(diagnostic);
  }
  if (count > limits::errors_shown) text += fmt::format("cncc: {} more are not shown\n", count - limits::errors_shown);
  return text;
}

}  // namespace cncc
