// What the ports of one `use` are connected to.
#pragma once

#include "sema/instances.hpp"

namespace cncc::sema {

// Expressions and references are the user's; numbers and pointers are the used graph's. The used graph's derived
// sizes and values have the numbers that they get when they are appended to the user's.
struct Connections {
  struct Array {
    const ir::Array* array = nullptr;
    bool is_input = false;
    ir::Reference block;
  };

  std::vector<ir::Expr> sizes;          // One for each size.
  std::vector<ir::Scope::Typed> typed;  // One for each typed parameter.
  std::vector<Array> arrays;
};

// Returns nothing after an error. Sizes that are not given follow from the blocks' shapes, or take their defaults.
std::optional<Connections> connect(Unit& unit, const UsedGraph& used);

// The ranged keys, which are an array's axes.
std::vector<ir::Key> axes_of(const ir::Reference& reference);

// Neither is ever wrong, but both miss some cases.
bool is_plainly_not_negative(const ir::Expr& expr);
ir::Expr at_least_zero(const ir::Expr& expr);

}  // namespace cncc::sema
