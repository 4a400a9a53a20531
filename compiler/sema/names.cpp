#include "sema/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/limits.hpp"
#include "support/suggest.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::sema {

bool NameTable::declare(const syntax::Text& name, int number) {
  const auto [entry, is_new] = entries_.emplace(name.text, Entry{number, name.range});
  if (is_new) return true;
  const auto [first, second] =
      std::minmax(entry->second.range, name.range, [](SourceRange a, SourceRange b) { return a.begin < b.begin; });
  diagnostics_.report({Code::duplicate_name,
                       second,
                       fmt::format("the {} '{}' is declared twice", kind_, name.text),
                       {},
                       {{first, "it is first declared here"}}});
  reported_.insert(name.text);
  return false;
}

std::optional<int> NameTable::find(const syntax::Text& name, std::span<const std::string> others) {
  if (reported_.contains(name.text)) return std::nullopt;
  if (const auto entry = entries_.find(name.text); entry != entries_.end()) return entry->second.number;
  if (lost_.contains(name.text)) return std::nullopt;

  std::string help;
  if (reported_.size() < limits::errors_shown) {  // The search is slow, and later errors are not shown.
    std::vector<std::string> candidates(others.begin(), others.end());
    for (const auto& entry : entries_) candidates.push_back(entry.first);
    help = did_you_mean(name.text, candidates);
  }
  diagnostics_.report(Code::undefined_name, name.range, fmt::format("there is no {} named '{}'", kind_, name.text),
                      help);
  reported_.insert(name.text);
  return std::nullopt;
}

std::optional<SourceRange> NameTable::declaration(const std::string& name) const {
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? std::nullopt : std::optional(entry->second.range);
}

void check_cpp_name(const syntax::Text& name, Diagnostics& diagnostics, const std::string& help) {
  const std::string& text = name.text;
  std::string_view reason;
  if (syntax::is_cpp_keyword(text) || text == "defined") {
    reason = "it is a C++ keyword";
  } else if (text.starts_with("__") || (text[0] == '_' && text[1] >= 'A' && text[1] <= 'Z')) {
    reason = "C++ reserves names that start like this";
  } else if (text == "cnc" || text.starts_with("cnc_")) {
    reason = "generated code uses 'cnc' and the names that start with 'cnc_'";
  } else {
    return;
  }
  diagnostics.report(Code::reserved_name, name.range, fmt::format("a body cannot see the name '{}': {}", text, reason),
                     help);
}

std::vector<std::string> texts_of(const std::vector<syntax::Text>& names) {
  std::vector<std::string> texts(names.size());
  std::ranges::transform(names, texts.begin(), &syntax::Text::text);
  return texts;
}

std::string count_of(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

}  // namespace cncc::sema
