#include "syntax/cpp_text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <regex>
#include <string>

namespace cncc::syntax {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

std::size_t past(std::string_view text, std::string_view terminator, std::size_t from) {
  const std::size_t found = text.find(terminator, from);
  return found == npos ? text.size() : found + terminator.size();
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
      ++at;
    } else if (text.substr(at, 2) == "/*") {
      at = past(text, "*/", at + 2);
    } else if (text.substr(at, 2) == "//") {
      at = past(text, "\n", at);
      while (at < text.size() && text[at - 2] == '\\') at = past(text, "\n", at);
    } else {
      break;
    }
  }
  return at;
}

// A quote that its line does not close, as in `#error don't`, stands alone.
std::size_t end_of_quoted(std::string_view text, std::size_t open) {
  if (open > 0 && text[open - 1] == '\\') return open + 1;  // Or each of a row would search the rest of its line.
  for (std::size_t at = open + 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == text[open]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return open + 1;
}

std::size_t end_of_raw_string(std::string_view text, std::size_t quote) {
  constexpr std::size_t longest_delimiter = 16;
  const std::size_t length = text.substr(quote + 1, longest_delimiter + 1).find('(');
  if (length == npos) return quote;
  return past(text, ")" + std::string(text.substr(quote + 1, length)) + '"', quote + length + 2);
}

std::size_t end_of_word(std::string_view text, std::size_t start) {
  const bool is_number = is_digit(text[start]);
  const auto separates_digits = [&](std::size_t at) {
    return is_number && text[at] == '\'' && at + 1 < text.size() && is_word_character(text[at + 1]);
  };
  std::size_t at = start;
  while (at < text.size() && (is_word_character(text[at]) || separates_digits(at))) ++at;

  const std::string_view word = text.substr(start, at - start);
  const bool is_raw_prefix = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  return is_raw_prefix && text.substr(at, 1) == "\"" ? end_of_raw_string(text, at) : at;
}

std::string without_separators(std::string_view number) {
  std::string digits(number);
  digits.erase(std::remove(digits.begin(), digits.end(), '\''), digits.end());
  return digits;
}

}  // namespace

std::string_view next_cpp_token(std::string_view text, std::size_t& offset) {
  const std::size_t start = skip_blanks(text, offset);
  if (start == text.size()) {
    offset = start;
  } else if (text[start] == '"' || text[start] == '\'') {
    offset = end_of_quoted(text, start);
  } else {
    offset = is_word_character(text[start]) ? end_of_word(text, start) : start + 1;
  }
  return text.substr(start, offset - start);
}

std::vector<std::string_view> cpp_tokens(std::string_view code) {
  std::vector<std::string_view> tokens;
  std::size_t offset = 0;
  for (auto token = next_cpp_token(code, offset); !token.empty(); token = next_cpp_token(code, offset)) {
    tokens.push_back(token);
  }
  return tokens;
}

std::vector<std::string_view> unqualified_tokens(std::string_view code) {
  std::vector<std::string_view> tokens;
  std::string_view before;
  const auto follows = [&](std::string_view text) {
    return before.size() >= text.size() && before.substr(before.size() - text.size()) == text;
  };
  for (const std::string_view token : cpp_tokens(code)) {
    if (!follows(".") && !follows("::") && (!follows("->") || follows("-->"))) tokens.push_back(token);
    before = code.substr(0, token.data() + token.size() - code.data());
  }
  return tokens;
}

std::optional<std::size_t> end_of_braces(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t offset = open; offset < text.size();) {
    const std::string_view token = next_cpp_token(text, offset);
    if (token == "{") ++depth;
    if (token == "}" && --depth == 0) return offset;
  }
  return std::nullopt;
}

bool is_initialiser_list(std::string_view code) {
  const std::vector<std::string_view> tokens = cpp_tokens(code);
  if (tokens.empty() || tokens[0] == "{") return true;
  if (tokens[0] == "." && tokens.size() > 1 && !is_digit(tokens[1][0])) return true;
  int depth = 0;
  for (const std::string_view token : tokens) {
    if (token == "(" || token == "[" || token == "{") ++depth;
    if (token == ")" || token == "]" || token == "}") --depth;
    if (token == "," && depth == 0) return true;
  }
  return false;
}

bool is_cpp_keyword(std::string_view word) {
  constexpr std::string_view keywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
      "compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype "
      "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline "
      "int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
      "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template "
      "this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile "
      "wchar_t while xor xor_eq ";
  return keywords.find(" " + std::string(word) + " ") != npos;
}

bool is_byte_type(std::string_view type) {
  if (type.substr(0, 5) == "std::") type.remove_prefix(5);
  return type == "uint8_t" || type == "int8_t" || type == "char" || type == "unsigned char" || type == "signed char";
}

bool is_cpp_number(std::string_view text) {
  constexpr std::size_t longest = 200;  // std::regex recurses on each character.
  static const std::regex number(R"((0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u))"
                                 R"(|((\d+\.\d*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+|0x[\da-f]*\.?[\da-f]*p[+-]?\d+)[fl]?)",
                                 std::regex::icase);
  return text.size() <= longest && text.back() != '\'' && std::regex_match(without_separators(text), number);
}

std::optional<std::int64_t> integer_value(std::string_view text) {
  std::string digits = without_separators(text);
  digits.erase(digits.find_last_not_of("uUlL") + 1);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const int letter = std::tolower(static_cast<unsigned char>(digits[1]));
    base = letter == 'x' ? 16 : 8;
    if (letter == 'b') base = 2;
    digits.erase(0, base == 8 ? 1 : 2);
  }
  std::int64_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace cncc::syntax
