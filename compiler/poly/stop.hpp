// How the steps of a graph depend on the size T that its `stop` chooses. Both functions throw TooComplex.
//
// A step is *steady* if each of its instances does the same at every T at which it exists: its C++ does not mention T,
// and it reads and writes the same items, from the same producers.
#pragma once

#include <vector>

#include "poly/model.hpp"
#include "support/diagnostics.hpp"

namespace cncc::poly {

// Reports `bad-stop` unless what the test reads is the same for every T at which it exists, and nothing that is
// settled before the run mentions T.
void prove_stop(const Model& model, Diagnostics& diagnostics);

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

// The points that the set has at some other value of the size. `relation` says which: its last variable, after the
// set's own, is that value.
isl::set at_other_size(const Model& model, const isl::set& set, int size, const ir::Expr& relation);

}  // namespace cncc::poly
