#include "poly/lowered.hpp"

#include "poly/port_copies.hpp"
#include "poly/seams.hpp"
#include "poly/segments.hpp"

namespace cncc::poly {

Lowered::Lowered(const Model& proved, Purpose purpose) : proved_(&proved) {
  const bool is_tiled = purpose == Purpose::tiled;
  if (std::optional<ir::Graph> graph = is_tiled ? without_port_copies(proved) : std::nullopt)
    go_on_with(std::move(*graph));
  if (std::optional<ir::Graph> graph = is_tiled ? with_seam_copies(model()) : std::nullopt)
    go_on_with(std::move(*graph));
  if (proved.graph().stop) go_on_with(segment_graph(model(), /*with_state=*/is_tiled));
  for (const ir::Nested& nested : proved.graph().nested)
    nested_.emplace_back(nested_models_.emplace_back(proved.context().ctx(), *nested.graph), purpose);
}

void Lowered::go_on_with(ir::Graph graph) {
  models_.emplace_back(proved_->context().ctx(), graphs_.emplace_back(std::move(graph)));
}

}  // namespace cncc::poly
