// Indented C++ text, with the user's own code at its own lines.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "ir/graph.hpp"

namespace cncc::emit {

class CodeWriter {
 public:
  // `file` is what diagnostics call the generated lines.
  explicit CodeWriter(std::string file) : file_(std::move(file)) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add_line(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  // The line and ` {`. What follows is indented until `close`.
  template <class... Arguments>
  void open(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const std::string head = fmt::format(format, std::forward<Arguments>(arguments)...);
    add_line(head.empty() ? "{" : head + " {");
    ++depth_;
  }
  void close(std::string_view tail = "");
  void reopen(std::string_view middle);  // `} middle {`

  void blank() { add_line(""); }

  // C++ errors in it point to the `.cnc` file.
  void user_code(const ir::Code& code);

  // Ends the effect of a `#line`.
  void return_to_own_lines();

  // A constant `name` with that text.
  void long_string(std::string_view name, std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_line(std::string_view line);

  std::string file_;
  std::string text_;
  int lines_ = 0;
  int depth_ = 0;
};

// A string literal for any bytes.
std::string string_literal(std::string_view text);

// Writes expressions as C++.
struct ExprPrinter {
  std::vector<std::string> sizes;
  std::vector<std::string> variables;

  [[nodiscard]] std::string operator()(const cnc::Expr& expr) const;
  [[nodiscard]] std::vector<std::string> operator()(std::span<const cnc::Expr> exprs) const;

  // As an operand of && or of ?:
  [[nodiscard]] std::string conjunct(const cnc::Expr& expr) const;
};

std::string commas(const std::vector<std::string>& parts);

}  // namespace cncc::emit
