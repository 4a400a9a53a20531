#pragma once

#include <string>
#include <vector>

#include "emit/code_writer.hpp"
#include "ir/print.hpp"

namespace cncc::emit {

// The C++ of a read's indices, with each that has a border mapped by the function of cnc/borders.hpp.
inline std::vector<std::string> through_borders(const ir::Reference& reference, std::vector<std::string> indices,
                                                const ExprPrinter& print) {
  for (std::size_t index = 0; index < indices.size(); ++index) {
    if (const std::optional<ir::Border>& border = reference.keys[index].border) {
      indices[index] = fmt::format("cnc::border::{}({}, {}, {})", ir::keyword(border->kind), indices[index],
                                   print(border->first), print(border->last));
    }
  }
  return indices;
}

}  // namespace cncc::emit
