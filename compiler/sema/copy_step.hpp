// The steps that the compiler makes to assign one element to another.
#pragma once

#include <algorithm>

#include "sema/unit.hpp"

namespace cncc::sema {

// The name, lengthened until neither the scope nor the fallback has it.
inline std::string unseen_name(std::string name, const ir::Scope& scope, const std::optional<ir::Value>& fallback) {
  while (std::ranges::count(scope.integers, name, &ir::Scope::Integer::name) > 0 ||
         std::ranges::count(scope.typed, name, &ir::Scope::Typed::name) > 0 ||
         std::ranges::count(scope.aliases, name, &ir::Scope::Alias::name) > 0 ||
         (fallback && fallback->code.text.find(name) != std::string::npos)) {
    name += '_';
  }
  return name;
}

// Completes a step that has its name, tag and domain.
inline ir::Step copy_step(const Unit& unit, ir::Step step, const ir::Reference& from, const ir::Reference& to,
                          const std::optional<ir::Value>& fallback, const ir::Scope& scope) {
  const auto binding = [&](std::string name) {
    while (std::ranges::count(step.variables, name = unseen_name(name, scope, fallback)) > 0) name += '_';
    return name;
  };
  const std::string source = binding("source");
  const std::string target = binding("target");
  step.reads.push_back({source, {{from, std::nullopt}}, fallback});
  step.writes.push_back({target, to});
  step.body = unit.values.code({target + " = " + source + ";", step.range});
  step.is_port = step.copies = true;
  return step;
}

}  // namespace cncc::sema
