#include "emit/code_writer.hpp"

#include <algorithm>
#include <limits>

namespace cncc::emit {
namespace {

using cnc::Expr;
using Op = Expr::Op;

enum class Binding { disjunction, conjunction, comparison, sum, product, atom };

std::string printed(const ExprPrinter& names, const Expr& expr, Binding context) {
  const auto operand = [&](int index, Binding binding) { return printed(names, expr.operands[index], binding); };
  const auto bound = [&](Binding binding, const std::string& text) {
    return binding < context ? "(" + text + ")" : text;
  };
  const auto chain = [&](Binding binding, std::string_view separator, std::string empty) {
    if (expr.operands.size() <= 1) return expr.operands.empty() ? std::move(empty) : operand(0, context);
    std::vector<std::string> parts;
    parts.reserve(expr.operands.size());
    for (const Expr& part : expr.operands) parts.push_back(printed(names, part, Binding::comparison));
    return bound(binding, fmt::format("{}", fmt::join(parts, separator)));
  };
  switch (expr.op) {
    case Op::constant:
      if (expr.value == std::numeric_limits<cnc::Index>::min()) return "INT64_MIN";
      return bound(expr.value < 0 ? Binding::product : Binding::atom, std::to_string(expr.value));
    case Op::size:
      return names.sizes[expr.value];
    case Op::variable:
      return names.variables[expr.value];
    case Op::add:
    case Op::subtract:
      return bound(Binding::sum, fmt::format("{} {} {}", operand(0, Binding::sum), expr.op == Op::add ? '+' : '-',
                                             operand(1, Binding::product)));
    case Op::min:
    case Op::max:
      return fmt::format("cnc::{}({})", expr.op == Op::min ? "least" : "greatest", commas(names(expr.operands)));
    case Op::scale:
      return bound(Binding::product,
                   (expr.value == -1 ? "-" : fmt::format("{} * ", expr.value)) + operand(0, Binding::atom));
    case Op::floor_div:
    case Op::floor_mod:
      return fmt::format("cnc::floor_{}({}, {})", expr.op == Op::floor_div ? "div" : "mod", names(expr.operands[0]),
                         expr.value);
    case Op::less_equal:
    case Op::equal:
      return bound(Binding::comparison, fmt::format("{} {} {}", operand(0, Binding::sum),
                                                    expr.op == Op::equal ? "==" : "<=", operand(1, Binding::sum)));
    case Op::all:
      return chain(Binding::conjunction, " && ", "true");
    case Op::any:
      return chain(Binding::disjunction, " || ", "false");
    case Op::negation:
      return "!" + operand(0, Binding::atom);
  }
  return {};
}

}  // namespace

void CodeWriter::add_line(std::string_view line) {
  if (!line.empty() && line.front() != '#') text_.append(static_cast<std::size_t>(depth_) * 2, ' ');
  text_.append(line) += '\n';
  ++lines_;
}

void CodeWriter::close(std::string_view tail) {
  --depth_;
  line("}}{}", tail);
}

void CodeWriter::reopen(std::string_view middle) {
  --depth_;
  open("}} {}", middle);
}

void CodeWriter::user_code(const ir::Code& code) {
  line("#line {} {}", code.line, string_literal(code.path));
  // The blank line ends a last line that a backslash would continue.
  const std::string text =
      fmt::format("{:{}}{}\n{}", "", code.column - 1, code.text, code.text.ends_with('\\') ? "\n" : "");
  text_ += text;
  lines_ += static_cast<int>(std::ranges::count(text, '\n'));
  return_to_own_lines();
}

void CodeWriter::return_to_own_lines() { line("#line {} {}", lines_ + 2, string_literal(file_)); }

void CodeWriter::long_string(std::string_view name, std::string_view text) {
  constexpr std::size_t width = 100;
  line("constexpr const char* {} =", name);
  for (; text.size() > width; text.remove_prefix(width)) line("    {}", string_literal(text.substr(0, width)));
  line("    {};", string_literal(text));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '?') literal += '\\';
    literal += byte < ' ' || byte > '~' ? fmt::format("\\{:03o}", byte) : std::string(1, static_cast<char>(byte));
  }
  return literal + '"';
}

std::string ExprPrinter::operator()(const Expr& expr) const { return printed(*this, expr, Binding::disjunction); }

std::vector<std::string> ExprPrinter::operator()(std::span<const Expr> exprs) const {
  std::vector<std::string> texts;
  texts.reserve(exprs.size());
  for (const Expr& expr : exprs) texts.push_back((*this)(expr));
  return texts;
}

std::string ExprPrinter::conjunct(const Expr& expr) const { return printed(*this, expr, Binding::conjunction); }

std::string commas(const std::vector<std::string>& parts) { return fmt::format("{}", fmt::join(parts, ", ")); }

}  // namespace cncc::emit
