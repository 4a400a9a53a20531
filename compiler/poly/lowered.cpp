#include "poly/lowered.hpp"

#include "poly/port_copies.hpp"
#include "poly/seams.hpp"
#include "poly/segments.hpp"
#include "poly/stop.hpp"

namespace cncc::poly {

Lowered::Lowered(const Model& proved, Purpose purpose) : proved_(&proved) {
  const bool is_tiled = purpose == Purpose::tiled;
  if (is_tiled) go_on_with(without_port_copies(model()));
  if (is_tiled) go_on_with(with_seam_copies(model()));
  if (proved.graph().stop) {
    go_on_with(with_endings_apart(model()));
    go_on_with(segment_graph(model(), /*with_state=*/is_tiled));
  }
  for (const ir::Nested& nested : proved.graph().nested)
    nested_.emplace_back(nested_models_.emplace_back(proved.context().ctx(), *nested.graph), purpose);
}

void Lowered::go_on_with(std::optional<ir::Graph> changed) {
  if (changed) models_.emplace_back(proved_->context().ctx(), graphs_.emplace_back(std::move(*changed)));
}

}  // namespace cncc::poly
