#include "io/text_number.hpp"

#include <algorithm>
#include <charconv>
#include <string>

namespace cnc {
namespace {

void replace_all(std::string& text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size()))
    text.replace(at, old.size(), fresh);
}

// Removes the separators from `12,345,678.5`. Returns false if they do not stand between thousands.
bool join_thousands(std::string& text, char separator) {
  const std::size_t first = text.find(separator);
  if (first == std::string::npos) return true;
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  const std::size_t end = std::min(text.find_first_not_of(std::string("0123456789") + separator, start), text.size());
  if (first == start || first > start + 3 || text[start] == '0' || text.rfind(separator) > end) return false;
  for (std::size_t i = start; i < end; ++i) {
    if ((text[i] == separator) != ((end - i) % 4 == 0)) return false;
  }
  std::erase(text, separator);
  return true;
}

template <class Real>
std::optional<long double> whole_text_as(const std::string& text) {
  Real value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional<long double>(value) : std::nullopt;
}

std::optional<long double> real_text(std::string text, DecimalMark mark, bool as_double) {
  if (text.starts_with('+')) text.erase(0, 1);
  if (!join_thousands(text, mark == DecimalMark::point ? ',' : '.') || !join_thousands(text, '\'')) return std::nullopt;
  std::ranges::replace(text, static_cast<char>(mark), '.');
  std::ranges::replace(text, 'd', 'e');  // Fortran's exponent.
  const std::optional<long double> rounded = as_double ? whole_text_as<double>(text) : std::nullopt;
  return rounded ? rounded : whole_text_as<long double>(text);
}

}  // namespace

std::optional<Number> text_number(std::string_view cell, DecimalMark mark, ElementType type) {
  std::string text(cell);
  for (char& letter : text) letter = 'A' <= letter && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  replace_all(text, "\u2212", "-");
  for (const char* thousands : {"\u00a0", "\u202f", "\u2019"}) replace_all(text, thousands, "'");

  const bool as_double = type.kind == ElementKind::complex || (type.kind == ElementKind::real && type.size <= 8);
  if (text.starts_with('(') && text.ends_with("j)")) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j') && !text.ends_with('i')) return real_text(text, mark, as_double);
  text.pop_back();
  for (std::size_t sign = 0; sign < text.size(); sign = text.find_first_of("+-", sign + 1)) {
    const auto real = sign == 0 ? 0 : real_text(text.substr(0, sign), mark, as_double);
    const auto imaginary = real_text(text.substr(sign), mark, as_double);
    if (real && imaginary) return Number(*real, *imaginary);
  }
  return std::nullopt;
}

}  // namespace cnc
