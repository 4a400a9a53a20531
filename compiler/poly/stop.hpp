// How the steps of a graph depend on the size T that its `stop` chooses. Each function throws TooComplex.
#pragma once

#include <optional>
#include <vector>

#include "poly/model.hpp"
#include "support/diagnostics.hpp"

namespace cncc::poly {

// Reports `bad-stop` unless what the test reads is the same for every T at which it exists, and nothing that is
// settled before the run mentions T.
void prove_stop(const Model& model, Diagnostics& diagnostics);

// Splits each step of which only a part lasts, as one with `where t % 50 == 0 or t == T` or with a write `if t == T`.
// Nothing if there is none.
std::optional<ir::Graph> with_endings_apart(const Model& model);

enum class Role {
  lasting,  // Steady, and a greater T only adds instances. So are all its producers. Its work holds for every later T.
  test,     // Not lasting, and the test needs it. It runs again for each T that is tried.
  ending,   // Any other. It runs once T is known.
};

struct StopRoles {
  std::vector<Role> steps;
  bool runs_ahead = false;  // The test of one T gives the same verdict in the graph of any greater T.
};

StopRoles stop_roles(const Model& model);

}  // namespace cncc::poly
