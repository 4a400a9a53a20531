// Turns a graph with a `stop` into the graph of one segment of its run, which has no need to know when the run ends.
//
// The segment has two more sizes. With `begin` = 0, it is the start of the run. Otherwise the graph has been run for
// T = begin - 1 already, and the lasting steps leave out the instances that ran then. With `final` = 0 it ends in the
// tests of begin..T, and their verdicts are an output. With `final` = 1 it makes the caller's outputs instead.
//
// The values that one segment makes and a later one may read are its *state*. They leave as further outputs, and come
// back as further inputs of the same shapes. For `u[t] = f(u[t-1])`, the state is the slice u[T].
//
// An output that only gains rows as T grows, such as a movie, *appends*: every segment gives the rows that are new.
//
//   sizes:    the graph's, begin, final
//   inputs:   the graph's, the state
//   outputs:  the graph's, the verdicts, the state
#pragma once

#include "poly/model.hpp"

namespace cncc::poly {

// Without state, every segment starts again from the inputs. Throws TooComplex.
ir::Graph segment_graph(const Model& model, bool with_state);

}  // namespace cncc::poly
