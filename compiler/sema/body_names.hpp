#pragma once

#include <fmt/core.h>

#include "sema/unit.hpp"

namespace cncc::sema {

// The names that one body sees. They must all differ.
class BodyNames {
 public:
  explicit BodyNames(Unit& unit) : unit_(unit) {}

  void add(const syntax::Text& name, const std::string& help = {}) {
    std::optional<SourceRange> earlier = unit_.values.names().declaration(name.text);
    if (const auto [entry, is_new] = seen_.emplace(name.text, name.range); !is_new) earlier = entry->second;
    if (!earlier) return;
    unit_.diagnostics.report({Code::duplicate_name,
                              name.range,
                              fmt::format("'{}' already means something else here", name.text),
                              help,
                              {{*earlier, "this is its other meaning"}}});
  }

  std::vector<std::string> add_variables(const std::vector<syntax::Text>& variables) {
    check_dimensions(unit_, variables, "tag variables");
    std::vector<std::string> names;
    for (const syntax::Text& variable : variables) {
      add(variable);
      names.push_back(variable.text);
    }
    return names;
  }

  void add_binding(const syntax::Reference& reference) {
    const bool is_implicit = reference.name.range.begin == reference.item.range.begin;
    const std::string help =
        is_implicit ? fmt::format("give the value a name of its own: [name @ {} ...]", reference.item.text) : "";
    check_cpp_name(reference.name, unit_.diagnostics, help);
    add(reference.name, help);
  }

 private:
  Unit& unit_;
  std::map<std::string, SourceRange> seen_;
};

}  // namespace cncc::sema
