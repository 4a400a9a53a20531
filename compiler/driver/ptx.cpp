#include "driver/ptx.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <vector>

#include "syntax/cpp_text.hpp"

namespace cncc::driver {
namespace {

using Statement = std::vector<std::string>;  // An operation and its operands.

struct Function {
  std::set<std::string> words;
  std::vector<Statement> statements;
};

std::vector<Statement> statements_of(std::string text) {
  std::ranges::replace_if(
      text, [](char each) { return std::string_view(",(){}").find(each) != std::string::npos; }, ' ');
  std::vector<Statement> statements;
  std::istringstream all(text);
  for (std::string statement; std::getline(all, statement, ';');) {
    std::istringstream stream(statement);
    Statement words{std::istream_iterator<std::string>(stream), {}};
    const auto is_label_or_guard = [](const std::string& word) { return word.ends_with(':') || word.starts_with('@'); };
    words.erase(words.begin(), std::ranges::find_if_not(words, is_label_or_guard));
    if (!words.empty()) statements.push_back(std::move(words));
  }
  return statements;
}

// From the head of each function to the next. A head is `.entry NAME(` or `.func (RESULT) NAME(`.
std::map<std::string, Function> functions_of(std::string_view ptx) {
  std::map<std::string, std::string> texts;
  std::string name;
  std::istringstream lines{std::string(ptx)};
  for (std::string line; std::getline(lines, line) && line.find(".section") == std::string::npos;) {
    if (line.starts_with('.') &&
        (line.find(".entry ") != std::string::npos || line.find(".func ") != std::string::npos)) {
      name = line.substr(line.rfind(' ') + 1);
      name = name.substr(0, name.find('('));
    } else if (!line.starts_with("\t.loc\t")) {
      texts[name] += line.substr(0, line.find("//")) + '\n';
    }
  }
  std::map<std::string, Function> functions;
  for (const auto& [each, text] : texts) {
    const std::vector<std::string_view> words = syntax::cpp_tokens(text);
    functions[each] = {{words.begin(), words.end()}, statements_of(text)};
  }
  return functions;
}

// Whether each call through a pointer is of a function that is there. nvcc constructs the elements of an array in that
// way. The pointer must come from the function's name by way of registers and stack slots that are each set only once.
bool knows_all_callees(const Function& function, const std::map<std::string, Function>& functions) {
  std::multimap<std::string, std::string> sources;
  for (const Statement& words : function.statements) {
    if (words.size() < 3 || words[0].starts_with("call")) continue;
    const bool copies = words[0].starts_with("mov.") || words[0].starts_with("ld.") || words[0].starts_with("st.");
    sources.emplace(words[1], copies ? words[2] : "");
  }
  const auto is_known = [&](std::string holder) {
    for (std::size_t copies = 0; copies < sources.size() && sources.count(holder) == 1; ++copies) {
      if (!holder.starts_with('%') && !holder.starts_with("[%SP+")) return false;
      holder = sources.find(holder)->second;
    }
    return !holder.empty() && functions.contains(holder);
  };
  std::ptrdiff_t prototypes = 0;
  std::ptrdiff_t known = 0;
  for (const Statement& words : function.statements) {
    prototypes += std::ranges::count(words, ".callprototype");
    const auto pointer = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('%'); });
    if (words[0].starts_with("call") && pointer != words.end() && is_known(*pointer)) ++known;
  }
  return known > 0 && known == prototypes;
}

std::string cpp_name(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

}  // namespace

std::optional<std::string> lost_call(std::string_view ptx, std::string_view kernel) {
  const std::map<std::string, Function> bodies = functions_of(ptx);
  std::vector<std::string> waiting{std::string(kernel)};
  if (!bodies.contains(waiting[0])) return "its kernel is missing from the code that nvcc wrote";
  const std::string helpers = fmt::format("{}_", kernel);
  for (const auto& [name, body] : bodies) {
    if (name.starts_with(helpers)) waiting.push_back(name);
  }
  std::set<std::string> reached(waiting.begin(), waiting.end());
  while (!waiting.empty()) {
    const std::string function = std::move(waiting.back());
    waiting.pop_back();
    const std::set<std::string>& words = bodies.at(function).words;
    if (words.contains("callprototype") && !knows_all_callees(bodies.at(function), bodies)) {
      return fmt::format("{} makes a call that nvcc cannot compile for a GPU",
                         function.starts_with(kernel) ? "a body" : fmt::format("`{}`", cpp_name(function)));
    }
    for (const std::string& word : words) {
      if (bodies.contains(word) && reached.insert(word).second) waiting.push_back(word);
    }
  }
  return std::nullopt;
}

}  // namespace cncc::driver
