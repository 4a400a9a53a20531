// The names of data, which no index or condition can use, and what to write in their place.
#pragma once

#include <set>
#include <string>

#include "support/diagnostics.hpp"
#include "syntax/ast.hpp"

namespace cncc::sema {

// What an expression is for.
struct Purpose {
  enum class Kind { number, index, condition, fallback };

  Kind kind = Kind::number;
  std::string item;  // That an index is into.
};

class DataNames {
 public:
  // Those of items and inputs.
  explicit DataNames(const syntax::File& file);

  // A step's bindings count too, until the next call.
  void set_bindings(std::set<std::string> bindings) { bindings_ = std::move(bindings); }

  [[nodiscard]] bool contains(const std::string& name) const {
    return bindings_.contains(name) || collections_.contains(name);
  }

  [[nodiscard]] Diagnostic misuse(const syntax::Text& name, const Purpose& purpose, bool has_tags) const;

 private:
  std::set<std::string> collections_;
  std::set<std::string> bindings_;
};

}  // namespace cncc::sema
