#include "lsp/cpp_messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "lsp/coordinates.hpp"
#include "support/limits.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::lsp {
namespace {

// The token at the first FILE:LINE:COLUMN or FILE:LINE in `text` that is in one of the graph's files.
std::optional<SourceRange> mentioned_token(const Sources& sources, const std::string& text) {
  for (int number = 0; number < std::ssize(sources.files()); ++number) {
    const SourceFile& file = sources.file(number);
    const std::string name = file.path().string() + ':';
    const std::size_t found = text.find(name);
    if (found == std::string::npos) continue;
    std::istringstream place(text.substr(found + name.size()));
    int line = 0;
    int column = 1;
    if (!(place >> line)) continue;
    if (place.get() == ':') place >> column;
    std::size_t end = offset_at(file, {std::max(line, 1) - 1, std::max(column, 1) - 1});
    const std::size_t length = syntax::next_cpp_token(file.text(), end).size();
    return SourceRange{number, end - length, end};
  }
  return std::nullopt;
}

// The server reports those by itself.
bool is_warning_of_cncc(std::string_view line) {
  return std::ranges::any_of(code_table,
                             [&](const CodeInfo& code) { return line.ends_with(fmt::format(" [{}]", code.name)); });
}

struct Message {
  std::string place;
  Severity severity = Severity::error;
  std::string text;
  std::optional<SourceRange> range;
  bool is_in_graph = false;  // If not, `range` is where the graph led the compiler to `place`.
};

std::optional<Message> message_in(const std::string& line) {
  if (line.starts_with(' ') || is_warning_of_cncc(line)) return std::nullopt;
  for (const std::string_view word : {": error: ", ": fatal error: ", ": warning: "}) {
    if (const std::size_t found = line.find(word); found != std::string::npos) {
      return Message{line.substr(0, found), word == ": warning: " ? Severity::warning : Severity::error,
                     line.substr(found + word.size())};
    }
  }
  return std::nullopt;
}

// GCC tells how it came to a header before its message, and Clang in notes after it.
std::vector<Message> messages_in(const Sources& sources, const std::string& printed) {
  std::vector<Message> messages;
  std::optional<SourceRange> way_in;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    if (std::optional<Message> message = message_in(line)) {
      message->range = mentioned_token(sources, message->place);
      message->is_in_graph = message->range.has_value();
      if (!message->is_in_graph) message->range = way_in;
      messages.push_back(std::move(*message));
    } else if (const std::optional<SourceRange> range = mentioned_token(sources, line)) {
      if (line.find(" from ") != std::string::npos) way_in = range;
      if (!messages.empty() && !messages.back().range && line.find(": note: ") != std::string::npos)
        messages.back().range = range;
    }
  }
  return messages;
}

}  // namespace

std::vector<CppMessage> cpp_messages(const Sources& sources, const std::string& printed) {
  std::vector<CppMessage> shown;
  for (const Message& message : messages_in(sources, printed)) {
    const bool is_summary =
        message.place == "cncc" && std::ranges::count(shown, Severity::error, &CppMessage::severity) > 0;
    SourceRange range = message.range.value_or(SourceRange{});
    const bool is_here = message.is_in_graph && range.file == 0;
    if (is_summary || (!is_here && message.severity == Severity::warning)) continue;
    while (range.file != 0) range = *sources.file(range.file).used_at();
    const std::string text = is_here ? message.text : fmt::format("{}: {}", message.place, message.text);
    const auto is_same = [&](const CppMessage& other) {
      return other.range.begin == range.begin && other.text == text;
    };
    if (shown.size() < limits::errors_shown && std::ranges::none_of(shown, is_same))
      shown.push_back({range, message.severity, text});
  }
  return shown;
}

}  // namespace cncc::lsp
