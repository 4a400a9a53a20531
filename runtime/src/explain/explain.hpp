// What `cncc explain` prints.
#pragma once

#include <optional>
#include <string>

#include "model/signature.hpp"
#include "phases/array_shapes.hpp"
#include "placement/layout.hpp"

namespace cnc {

struct Explained {
  const Layout& layout;
  const Signature& signature;
  std::string plan_reason;
  const ArrayShapes* arrays = nullptr;  // If it runs in phases.
};

// What a run in phases allocates: its arrays, and the partial values that tiles gather apart.
std::optional<double> bytes_in_phases(const Explained& run);

std::string explain_json(const Explained& run);
std::string explain_text(const Explained& run);

}  // namespace cnc
