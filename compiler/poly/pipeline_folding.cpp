#include "poly/pipeline_folding.hpp"

#include "poly/conflicts.hpp"
#include "poly/folding.hpp"

namespace cncc::poly {

int fold_pipeline(isl::ctx context, Phase written, Phase last_read) {
  const isl::space tiles = isl::space::unit(context).add_unnamed_tuple(1);
  const auto event = [&](Phase phase) {
    return tuple_of_forms(tiles, {coordinate_form(tiles, 0), linear_form(tiles, {}, static_cast<int>(phase))}).as_map();
  };
  // The phases of one beat are not ordered among themselves.
  const isl::map before(context, "{ [tile, phase] -> [other, its_phase] : tile + phase < other + its_phase }");
  const isl::set conflicts = conflict_differences({event(written), event(last_read), before});
  const isl::set any_sizes = isl::set::universe(tiles.params());
  const Fold found = fold({conflicts, any_sizes, any_sizes});
  int copies = 1;
  for (const MappingRow& row : found.mapping.value())
    copies *= static_cast<int>(row.modulus.value().constant_val().num_si());
  return copies;
}

}  // namespace cncc::poly
