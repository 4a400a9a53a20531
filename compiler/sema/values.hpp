// A file's parameters and constants, and the expressions over them.
#pragma once

#include <span>

#include "ir/graph.hpp"
#include "sema/data_names.hpp"
#include "sema/names.hpp"
#include "sema/settings.hpp"

namespace cncc::sema {

using Variables = std::span<const std::string>;

class Values {
 public:
  Values(const syntax::File& file, const Sources& sources, Diagnostics& diagnostics);

  // Fills the graph's sizes, typed parameters and first scope.
  void declare(ir::Graph& graph, const Settings& settings);

  // These return nothing after an error.
  std::optional<ir::Expr> integer(const syntax::Expression& expression, Variables variables = {});
  std::optional<ir::Expr> index(const syntax::Expression& expression, const std::string& item, Variables variables);
  std::optional<ir::Expr> condition(const syntax::Expression& expression, Variables variables = {});

  // The conjunction of those that have no error.
  ir::Expr conditions(const std::vector<syntax::Expression>& expressions, Variables variables = {});

  [[nodiscard]] ir::Code code(const syntax::Text& text) const;
  [[nodiscard]] ir::Code type(const syntax::Text& text) const;  // With constants and aliases replaced.

  // Whether it is a parameter, a constant or a `let`.
  [[nodiscard]] bool is_value(const std::string& name);

  [[nodiscard]] NameTable& names() { return names_; }
  [[nodiscard]] DataNames& data() { return data_; }

  // Reports a name that means only data, and says whether it is one.
  bool refuse_data(const syntax::Text& name, const Purpose& purpose, Variables variables);

 private:
  struct Symbol {
    enum class State { waiting, evaluating, done };

    std::optional<ir::Expr> value;
    bool is_typed = false;
    bool is_type = false;
    const syntax::Constant* constant = nullptr;
    State state = State::done;
  };

  void add_symbol(const syntax::Text& name, Symbol symbol);
  void declare_size(const syntax::Parameter& parameter, ir::Graph& graph);
  void declare_typed(const syntax::Parameter& parameter, const syntax::Text& type_text, ir::Graph& graph);
  void declare_derived(const syntax::Derived& derived, ir::Graph& graph);
  void check_room_for_size(const syntax::Text& name, const ir::Graph& graph);
  void resolve_alias(const syntax::Alias& alias, std::vector<std::string>& waiting);
  void evaluate_constant(Symbol& symbol, std::size_t depth);

  std::optional<ir::Expr> attempt(const syntax::Expression& expression, Variables variables, const Purpose& purpose);
  ir::Expr lower_integer(const syntax::Expression& expression, Variables variables);
  ir::Expr lower_condition(const syntax::Expression& expression, Variables variables);
  ir::Expr lower_name(const syntax::Expression& name, Variables variables);
  ir::Expr lower_arithmetic(const syntax::Expression& expression, Variables variables);
  [[noreturn]] void abandon(Code code, SourceRange range, std::string message, std::string help = {});

  const syntax::File& file_;
  const Sources& sources_;
  Diagnostics& diagnostics_;
  NameTable names_;
  DataNames data_;
  std::vector<Symbol> symbols_;
  std::map<std::string, ir::Index, std::less<>> constants_;
  std::map<std::string, std::string, std::less<>> aliases_;
};

}  // namespace cncc::sema
