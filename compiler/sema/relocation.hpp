#pragma once

#include "sema/ports.hpp"

namespace cncc::sema {

// Restates the parts of a used graph in its user's sizes and numbers, with the tag of the `use` put before all indices
// and tag variables. Make it before any part is added to the user. Throws std::length_error for too long an expression.
class Relocation {
 public:
  Relocation(const ir::Graph& user, const UsedGraph& used, const Connections& connections);

  [[nodiscard]] std::string qualified(const std::string& name) const { return used_.use.name.text + "." + name; }

  ir::Expr operator()(const ir::Expr& expr) const { return moved(expr, 1); }
  ir::Reference operator()(const ir::Reference& reference) const { return moved(reference, 1); }
  ir::Scope operator()(ir::Scope scope) const;
  ir::Derivation operator()(ir::Derivation derivation) const;
  ir::Item operator()(ir::Item item) const;
  ir::Step operator()(ir::Step step) const;
  ir::CoarseStep operator()(ir::CoarseStep coarse) const;
  ir::TileDirective operator()(ir::TileDirective tile) const;
  ir::PlaceDirective operator()(ir::PlaceDirective place) const;

 private:
  // `width` is how many variables stand for each of the tag's: a coarse step has two bounds.
  [[nodiscard]] ir::Expr moved(const ir::Expr& expr, int width) const;
  [[nodiscard]] ir::Reference moved(ir::Reference reference, int width) const;
  [[nodiscard]] ir::Border moved(const ir::Border& border) const;
  [[nodiscard]] std::vector<std::string> tag_names_for(const ir::Step& step) const;

  const UsedGraph& used_;
  const Connections& connections_;
  int tag_;  // Its number of variables.
  int first_scope_;
  int first_item_;
  int first_step_;
};

}  // namespace cncc::sema
