// Which values of a buffer may be alive together, when the events that use them are only partially ordered.
#pragma once

#include "poly/isl.hpp"

namespace cncc::poly {

// Values and events are flat, unnamed tuples; run-time sizes are parameters. Adding a write or a read, or removing a
// pair from the order, can only add conflicts, so each may be approximated in that direction.
struct Lifetimes {
  isl::map writes;  // value -> the events that may write it
  isl::map reads;   // value -> the events that may read it. A live-out value is read by a last event.
  isl::map before;  // event -> every event that is certain to come later: a strict partial order, so transitive
};

// The differences u - v of distinct values that some execution has alive together. The set is symmetric about zero.
// An event is not before itself: split an instance in two if its write may reuse a cell that it reads.
isl::set conflict_differences(const Lifetimes& lifetimes);

}  // namespace cncc::poly
