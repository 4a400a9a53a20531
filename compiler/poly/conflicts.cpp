#include "poly/conflicts.hpp"

namespace cncc::poly {

isl::set conflict_differences(const Lifetimes& lifetimes) {
  // A write counts as a use, so that a value nobody reads still needs a cell while it is written.
  const isl::map uses = lifetimes.reads.unite(lifetimes.writes);

  // u -> v when u may still be needed as v is written. If that holds both ways, the execution that runs just the two
  // writes and what must precede them has both values alive; if not, one is always dead before the other is born.
  const isl::map outlasts =
      uses.apply_range(lifetimes.before.complement()).apply_range(lifetimes.writes.reverse()).coalesce();
  const isl::set differences = outlasts.intersect(outlasts.reverse()).deltas();

  const isl::set zero = differences.space().zero_multi_aff().as_set();
  return differences.subtract(zero).coalesce();
}

}  // namespace cncc::poly
