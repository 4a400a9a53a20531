#include "cli/typed_value.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "model/errors.hpp"

namespace cnc {
namespace {

// A leading zero makes an integer octal in a source file, but not on a command line.
enum class Notation { source, command_line };

std::optional<long double> integer_literal(std::string_view text, Notation notation) {
  int base = notation == Notation::source && text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) base = 16;
  if (text.starts_with("0b") || text.starts_with("0B")) base = 2;
  if (base == 16 || base == 2) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || text.find_first_not_of("uUlLzZ", end - text.data()) != std::string_view::npos)
    return std::nullopt;
  return value;
}

// Rounds to the literal's own type, as C++ does.
std::optional<long double> floating_literal(const std::string& text) {
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(text.c_str(), &end);
  const bool overflows = errno == ERANGE && std::isinf(value);
  const std::string_view suffix = end;
  if (end == text.c_str()) return std::nullopt;
  if (suffix == "l" || suffix == "L") return std::strtold(text.c_str(), nullptr);
  if (overflows) return std::nullopt;
  if (suffix == "f" || suffix == "F") return std::strtof(text.c_str(), nullptr);
  return suffix.empty() ? std::optional<long double>(value) : std::nullopt;
}

std::optional<long double> real_literal(std::string text, Notation notation) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.erase(0, 1);
  if (text.starts_with('-') || text.starts_with('+')) return std::nullopt;
  if (const auto integer = integer_literal(text, notation)) return negative ? 0 - *integer : *integer;
  if (const auto real = floating_literal(text)) return negative ? -*real : *real;
  return std::nullopt;
}

// A complex number is written as outputs are printed: `1.5-2j`.
std::optional<Number> number_literal(std::string text, Notation notation) {
  std::erase_if(text, [](char character) { return character == '\'' || character == ' '; });
  if (!text.ends_with('j') && !text.ends_with('i')) return real_literal(text, notation);
  text.pop_back();
  for (std::size_t sign = 0; sign < text.size(); sign = text.find_first_of("+-", sign + 1)) {
    const auto real = sign == 0 ? 0 : real_literal(text.substr(0, sign), notation);
    const auto imaginary = real_literal(text.substr(sign), notation);
    if (real && imaginary) return Number(*real, *imaginary);
  }
  return std::nullopt;
}

}  // namespace

TypedValue typed_value(const Signature::Value& parameter, ElementType type, const std::optional<std::string>& given) {
  if (!is_number(type)) {
    throw RunError(fmt::format("the parameter {} has type {}, but a parameter must be a number or a bool",
                               parameter.name, parameter.type));
  }
  const std::optional<std::string>& text = given ? given : parameter.default_value;
  if (!text) throw UsageError(fmt::format("the parameter {0} has no value: add {0}=VALUE", parameter.name));

  TypedValue value;
  const std::optional<Number> number = number_literal(*text, given ? Notation::command_line : Notation::source);
  if (!number || !store_number(*number, type, Rounding::allowed, value.bytes.data())) {
    throw UsageError(fmt::format("the parameter {} has type {}, which cannot hold {}'{}'", parameter.name,
                                 parameter.type, given ? "" : "its default, ", *text));
  }
  return value;
}

TypedValue typed_number(const Signature::Value& parameter, ElementType type, Number given) {
  TypedValue value;
  if (!store_number(given, type, Rounding::allowed, value.bytes.data())) {
    throw UsageError(fmt::format("the parameter {} has type {}, which cannot hold {}", parameter.name, parameter.type,
                                 given.real()));
  }
  return value;
}

}  // namespace cnc
