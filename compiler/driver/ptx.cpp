#include "driver/ptx.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <vector>

#include "syntax/cpp_text.hpp"

namespace cncc::driver {
namespace {

// The words from the head of each function to the next. A head is `.entry NAME(` or `.func (RESULT) NAME(`.
std::map<std::string, std::set<std::string>> function_bodies(std::string_view ptx) {
  std::map<std::string, std::set<std::string>> bodies;
  std::string name;
  std::istringstream lines{std::string(ptx)};
  for (std::string line; std::getline(lines, line) && line.find(".section") == std::string::npos;) {
    if (line.starts_with('.') &&
        (line.find(".entry ") != std::string::npos || line.find(".func ") != std::string::npos)) {
      name = line.substr(line.rfind(' ') + 1);
      name = name.substr(0, name.find('('));
    } else {
      for (const std::string_view word : syntax::cpp_tokens(line)) bodies[name].emplace(word);
    }
  }
  return bodies;
}

std::string cpp_name(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

}  // namespace

std::optional<std::string> lost_call(std::string_view ptx, std::string_view kernel) {
  const std::map<std::string, std::set<std::string>> bodies = function_bodies(ptx);
  std::vector<std::string> waiting{std::string(kernel)};
  if (!bodies.contains(waiting[0])) return "its kernel is missing from the code that nvcc wrote";
  std::set<std::string> reached{waiting[0]};
  while (!waiting.empty()) {
    const std::string function = std::move(waiting.back());
    waiting.pop_back();
    const std::set<std::string>& words = bodies.at(function);
    if (words.contains("callprototype")) {
      return fmt::format("{} makes a call that nvcc cannot compile for a GPU",
                         function == kernel ? "a body" : fmt::format("`{}`", cpp_name(function)));
    }
    for (const std::string& word : words) {
      if (bodies.contains(word) && reached.insert(word).second) waiting.push_back(word);
    }
  }
  return std::nullopt;
}

}  // namespace cncc::driver
