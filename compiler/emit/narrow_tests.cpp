#include "emit/narrow_tests.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "syntax/cpp_text.hpp"

namespace cncc::emit {
namespace {

using Tokens = std::span<const std::string_view>;

bool is_any(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, token) > 0;
}

// Whether an operand that follows these tokens is all of a comparison's left side.
bool opens_operand(Tokens before) {
  if (before.size() < 2) return false;
  const std::string_view last = before.back();
  const bool is_doubled = last == before[before.size() - 2];
  return is_any(last, {"&", "|"}) ? is_doubled
                                  : !(last == ":" && is_doubled) && is_any(last, {"(", "=", "?", ":", ","});
}

bool compares_with_number(Tokens after) {
  if (after.size() < 3 || !is_any(after[0], {"=", "!", "<", ">"})) return false;
  if (after[1] == "=") return syntax::integer_value(after[2]).has_value();
  return is_any(after[0], {"<", ">"}) && syntax::integer_value(after[1]).has_value();
}

}  // namespace

std::string with_narrow_tests(std::string_view body) {
  const std::vector<std::string_view> all = syntax::cpp_tokens(body);
  const Tokens tokens(all);
  if (std::ranges::count(tokens, "#") > 0) return std::string(body);
  std::set<std::string_view> declared;
  std::string text;
  std::size_t copied = 0;
  int loop_depth = 0;  // Of the parentheses of a loop's head, whose tests GCC must see plainly to unroll it.
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (token == "(" && (loop_depth > 0 || is_any(tokens[at - 1], {"for", "while"}))) ++loop_depth;
    if (token == ")" && loop_depth > 0) --loop_depth;
    if (loop_depth > 0) continue;
    if (is_any(tokens[at - 1], {"int", "auto"}) && at + 1 < tokens.size() && is_any(tokens[at + 1], {"=", "{", ";"})) {
      declared.insert(token);
    } else if (declared.contains(token) && opens_operand(tokens.first(at)) &&
               compares_with_number(tokens.subspan(at + 1))) {
      const auto start = static_cast<std::size_t>(token.data() - body.data());
      text.append(body.substr(copied, start - copied)).append("cnc::narrowed(").append(token).append(")");
      copied = start + token.size();
    }
  }
  return text.append(body.substr(copied));
}

}  // namespace cncc::emit
