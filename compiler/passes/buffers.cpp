#include "passes/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "poly/export.hpp"

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;

// Accesses further apart would make their buffer much larger than a tile.
constexpr Index widest_gap = 128;

bool near(const std::vector<Index>& offset) {
  return std::ranges::all_of(offset, [](Index part) { return std::abs(part) <= widest_gap; });
}

std::vector<InnerFlow> inner_flows(const PlacedStage& placed) {
  std::vector<InnerFlow> flows;
  for (int write = 0; write < std::ssize(placed.sites); ++write) {
    for (int read = 0; read < std::ssize(placed.sites); ++read) {
      const Site& from = placed.sites[write];
      const Site& to = placed.sites[read];
      if (!from.writes || to.writes || from.item != to.item) continue;
      isl::map pairs = from.relation.apply_range(to.relation.reverse());
      for (int axis = 0; axis < placed.count(Kind::sequential); ++axis) {
        pairs = poly::call(isl_map_equate, pairs, isl_dim_in, axis, isl_dim_out, axis);
      }
      if (!pairs.is_empty()) flows.push_back({write, read, pairs.deltas().project_out_all_params()});
    }
  }
  return flows;
}

class BufferSorter {
 public:
  BufferSorter(const PlacedStage& placed, int stage, const Dataflow& flow, const std::vector<CellBasis>& bases)
      : placed_(placed), stage_(stage), flow_(flow), bases_(bases) {}

  StageBuffers run() {
    result_.flows = inner_flows(placed_);
    result_.buffer_of.assign(placed_.sites.size(), -1);
    // The dominant statement goes first, so that borders join its buffers.
    for (const bool writes : {true, false}) {
      for (const bool dominant : {true, false}) {
        for (int site = 0; site < std::ssize(placed_.sites); ++site) {
          const Site& each = placed_.sites[site];
          if (each.writes != writes || (each.statement == placed_.stage->dominant) != dominant) continue;
          result_.buffer_of[site] = writes ? buffer_for_write(each) : buffer_for_read(site);
          result_.buffers[result_.buffer_of[site]].sites.push_back(site);
        }
      }
    }
    for (const InnerFlow& flow : result_.flows) {
      std::vector<int>& feeders = result_.buffers[result_.buffer_of[flow.read]].feeders;
      if (result_.buffer_of[flow.write] != result_.buffer_of[flow.read] &&
          std::ranges::count(feeders, flow.write) == 0) {
        feeders.push_back(flow.write);
      }
    }
    return result_;
  }

 private:
  template <class Fits>
  int find_or_add(const Site& site, const BufferShape& fresh, Fits fits) {
    for (int index = 0; index < std::ssize(result_.buffers); ++index) {
      const BufferShape& buffer = result_.buffers[index];
      if (buffer.item != site.item || buffer.written != fresh.written || !buffer.cell) continue;
      const auto offset = constant_offset(site, *buffer.cell);
      if (offset && fits(buffer, *offset)) return index;
    }
    result_.buffers.push_back(fresh);
    return static_cast<int>(result_.buffers.size()) - 1;
  }

  int buffer_for_write(const Site& site) {
    const auto distance = bases_[site.item].aligned_stage == stage_ ? distance_behind(site) : std::nullopt;
    const bool aligned = distance && all_zero(*distance);
    const BufferShape fresh{.item = site.item,
                            .cell = aligned ? placed_.space.identity_multi_aff_on_domain() : site.cell,
                            .written = true,
                            .aligned = aligned};
    return find_or_add(site, fresh, [&](const BufferShape& buffer, const std::vector<Index>& offset) {
      return buffer.aligned == aligned && all_zero(offset);
    });
  }

  int buffer_for_read(int index) {
    const Site& site = placed_.sites[index];
    // Partial values from other tiles must not mix with those that this tile hands on.
    if (flow_.items[site.item].reduction == ir::Reduction::none) {
      for (const InnerFlow& flow : result_.flows) {
        if (flow.read != index) continue;
        const BufferShape& source = result_.buffers[result_.buffer_of[flow.write]];
        const auto offset = source.cell ? constant_offset(site, *source.cell) : std::nullopt;
        if (offset && near(*offset)) return result_.buffer_of[flow.write];
      }
    }
    return find_or_add(site, {.item = site.item, .cell = site.cell},
                       [&](const BufferShape& buffer, const std::vector<Index>& offset) {
                         return near(offset) && overlap_in_tile(*buffer.cell, offset);
                       });
  }

  // Two slices of an item share no cells if they differ in an index that is fixed within a tile.
  [[nodiscard]] bool overlap_in_tile(const isl::multi_aff& cell, const std::vector<Index>& offset) const {
    const int first = placed_.count(Kind::sequential);
    for (int index = 0; index < std::ssize(offset); ++index) {
      const bool varies = poly::ask(isl_aff_involves_dims, cell.at(index), isl_dim_in, first, placed_.axes() - first);
      if (offset[index] != 0 && !varies) return false;
    }
    return true;
  }

  const PlacedStage& placed_;
  int stage_;
  const Dataflow& flow_;
  const std::vector<CellBasis>& bases_;
  StageBuffers result_;
};

}  // namespace

bool all_zero(const std::vector<Index>& offset) {
  return std::ranges::all_of(offset, [](Index part) { return part == 0; });
}

std::optional<std::vector<Index>> constant_offset(const Site& site, const isl::multi_aff& form) {
  if (!site.cell || site.cell->size() != form.size()) return std::nullopt;
  const isl::multi_aff difference = site.cell->sub(form);
  std::vector<Index> offset;
  for (int index = 0; index < static_cast<int>(difference.size()) && difference.at(index).is_cst(); ++index) {
    if (!difference.at(index).constant_val().is_int()) break;
    offset.push_back(poly::to_index(difference.at(index).constant_val()));
  }
  if (offset.size() == difference.size()) return offset;
  return poly::only_point(site.where.apply(difference.as_map()));
}

std::optional<std::vector<Index>> distance_behind(const Site& site) {
  auto distance = constant_offset(site, site.where.space().identity_multi_aff_on_domain());
  if (distance) std::ranges::transform(*distance, distance->begin(), std::negate{});
  return distance;
}

StageBuffers assign_buffers(const PlacedStage& placed, int stage, const Dataflow& flow,
                            const std::vector<CellBasis>& bases) {
  return BufferSorter(placed, stage, flow, bases).run();
}

std::optional<std::string> obstacle_to_streaming(const PlacedStage& placed, const BufferShape& buffer) {
  if (!buffer.aligned)
    return "its indices do not follow the tile's axes one to one; let each step write one cell of it, and give each "
           "component an item of its own";
  if (placed.count(Kind::whole) > 0) return "the tile has loops inside its axes; a `tile` line may name more axes";
  if (placed.count(Kind::tiled) < 2) return "the tile has only one axis";
  const auto close_behind = [&](int site) {
    const auto distance = distance_behind(placed.sites[site]);
    const auto tiled =
        distance ? distance->begin() + placed.count(Kind::sequential) : std::vector<Index>::const_iterator();
    return distance && near(*distance) && all_zero({distance->begin(), tiled}) &&
           std::ranges::all_of(*distance, [](Index part) { return part >= 0; });
  };
  if (!std::ranges::all_of(buffer.sites, close_behind))
    return fmt::format("a read is not a constant distance behind its step, of at most {}", widest_gap);
  if (!std::ranges::all_of(buffer.feeders, close_behind))
    return "another step writes it at other positions; give that step an item of its own";
  return std::nullopt;
}

}  // namespace cncc::passes
