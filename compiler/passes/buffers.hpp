// Sorts a stage's sites into buffers: accesses that are a constant apart share one.
#pragma once

#include <optional>
#include <vector>

#include "passes/sites.hpp"

namespace cncc::passes {

// Values that may pass from a write to a read without leaving a tile.
struct InnerFlow {
  int write = 0;
  int read = 0;
  isl::set distances;  // The reader's point minus the writer's, for any sizes.
};

struct BufferShape {
  int item = 0;
  std::optional<isl::multi_aff> cell;  // Of its first site.
  bool written = false;
  bool aligned = false;
  std::vector<int> sites;
  std::vector<int> feeders;  // Write sites of other buffers that store here too.
};

struct StageBuffers {
  std::vector<BufferShape> buffers;
  std::vector<int> buffer_of;  // For each site.
  std::vector<InnerFlow> flows;
};

StageBuffers assign_buffers(const PlacedStage& placed, int stage, const Dataflow& flow,
                            const std::vector<CellBasis>& bases);

bool all_zero(const std::vector<Index>& offset);

// The site's cell minus `form`, if that is the same at all its points.
std::optional<std::vector<Index>> constant_offset(const Site& site, const isl::multi_aff& form);

// The point minus the site's cell, likewise.
std::optional<std::vector<Index>> distance_behind(const Site& site);

// The fold needs every access a short way behind its point. Returns why that fails, or nothing.
std::optional<std::string> obstacle_to_streaming(const PlacedStage& placed, const BufferShape& buffer);

}  // namespace cncc::passes
