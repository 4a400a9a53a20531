#include "passes/loop_order.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "poly/export.hpp"

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;
using AxisSet = unsigned;

// Rough costs of a step, in relation to each other.
constexpr int serial_cost = 80;
constexpr int diagonal_cost = 60;    // Each lane loads on its own.
constexpr int transposed_cost = 30;  // Every cell is copied across.
constexpr int packed_cost = 6;       // The same, for cells that the tile uses many times.
constexpr int interleaved_cost = 5;  // Statements share more than the wave.
constexpr int ordered_cost = 3;      // The rows of a plane wait for each other.
constexpr int short_cost = 1;        // Rows run along the first tag variable, which is often time and the shortest.
constexpr int skew_cost = 1;         // For each axis in the wave.

constexpr int most_wave_axes = 5;  // Beyond this many tiled axes, only waves of one axis and of all are tried.

Index moved(const poly::AffineRow& row, const std::vector<Index>& step) {
  return std::inner_product(step.begin(), step.end(), row.begin(), Index{0});
}

class OrderSearch {
 public:
  OrderSearch(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<bool>& streamed,
              const std::vector<CellBasis>& bases)
      : placed_(placed), buffers_(buffers), streamed_(streamed), bases_(bases) {
    for (const InnerFlow& flow : buffers.flows) points_.push_back(poly::only_point(flow.distances));
  }

  LoopOrder run() {
    std::vector<int> axes(placed_.axes() - placed_.count(Kind::sequential));
    std::iota(axes.begin(), axes.end(), placed_.count(Kind::sequential));
    const bool streams = std::ranges::count(streamed_, true) > 0;
    // A body that walks a large range is a loop of its own, and gains nothing from lanes.
    const bool walks = std::ranges::any_of(placed_.sites, [](const Site& site) { return !site.cell; });
    if (placed_.count(Kind::whole) > 0 || axes.size() < 2 || walks) return complete(axes, streams ? 1U << axes[0] : 0);

    std::optional<std::pair<int, LoopOrder>> best;
    const auto consider = [&](const std::vector<int>& loops, AxisSet wave) {
      LoopOrder order = complete(loops, wave);
      const int price = cost(order);
      if (!best || price < best->first) best.emplace(price, std::move(order));
    };
    const AxisSet all = (1U << axes.size()) - 1;
    for (auto inner = axes.rbegin(); inner != axes.rend(); ++inner) {
      std::vector<int> loops = axes;
      std::erase(loops, *inner);
      loops.push_back(*inner);
      if (!streams) consider(loops, 0);
      for (AxisSet wave = 1; wave <= all; ++wave) {
        if (axes.size() > most_wave_axes && wave != all && !std::has_single_bit(wave)) continue;
        for (std::size_t first = 0; first + 1 < loops.size(); ++first) {
          if ((wave << axes[0] >> loops[first] & 1U) == 0) continue;
          std::vector<int> rotated = loops;
          std::rotate(rotated.begin(), rotated.begin() + first, rotated.begin() + first + 1);
          consider(rotated, wave << axes[0]);
        }
      }
    }
    return best.value().second;
  }

  LoopOrder in_order(const std::vector<int>& loops) { return complete(loops, 0); }

 private:
  // Whether some value of the flow stays level on all these axes.
  bool level_on(std::size_t flow, AxisSet axes) {
    const auto [entry, fresh] = level_.try_emplace({flow, axes}, true);
    if (!fresh) return entry->second;
    const auto& point = points_[flow];
    isl::set rest = buffers_.flows[flow].distances;
    for (int axis = 0; axis < placed_.axes(); ++axis) {
      if ((axes >> axis & 1U) == 0) continue;
      if (point && (*point)[axis] != 0) return entry->second = false;
      if (!point) rest = poly::call(isl_set_fix_si, rest, isl_dim_set, axis, 0);
    }
    return entry->second = point || !rest.is_empty();
  }

  // The statements, each after those that feed it while level on the axes. Empty if they feed each other in a circle.
  std::vector<int> statement_order(AxisSet axes) {
    std::vector<int> order;
    std::vector<int> left(placed_.statements.size());
    std::iota(left.begin(), left.end(), 0);
    const auto waits = [&](int statement) {
      for (std::size_t flow = 0; flow < buffers_.flows.size(); ++flow) {
        const int writer = statement_of(buffers_.flows[flow].write);
        if (statement_of(buffers_.flows[flow].read) != statement || writer == statement) continue;
        if (std::ranges::count(left, writer) > 0 && level_on(flow, axes)) return true;
      }
      return false;
    };
    while (!left.empty()) {
      const auto next = std::ranges::find_if_not(left, waits);
      if (next == left.end()) return {};
      order.push_back(*next);
      left.erase(next);
    }
    return order;
  }

  [[nodiscard]] int statement_of(int site) const { return placed_.sites[site].statement; }

  // No distance is negative on a tiled axis, so one is level on a wave only if it is level on each of its axes.
  LoopOrder complete(const std::vector<int>& loops, AxisSet wave) {
    LoopOrder order{.loops = loops, .shared = wave != 0 ? 1 : 0};
    for (int axis = 0; wave != 0 && axis < placed_.axes(); ++axis) order.wave.push_back(wave >> axis & 1U);
    const int depth = static_cast<int>(loops.size());
    const auto outer = [&](int count) {
      AxisSet axes = count > 0 ? wave : 0;
      for (int loop = 0; loop < count; ++loop) axes |= 1U << loops[loop];
      return axes;
    };
    // Within all the loops, the stage's own order is right, whatever a reduction's partial values suggest.
    for (; order.shared < depth; ++order.shared) {
      order.statements = statement_order(outer(order.shared));
      if (!order.statements.empty()) break;
    }
    if (order.statements.empty()) {
      order.statements.resize(placed_.statements.size());
      std::iota(order.statements.begin(), order.statements.end(), 0);
    }
    order.ordered.assign(placed_.statements.size(), false);
    order.serial.assign(placed_.statements.size(), order.shared == depth);
    for (std::size_t flow = 0; flow < buffers_.flows.size() && order.shared < depth; ++flow) {
      const int statement = statement_of(buffers_.flows[flow].write);
      if (statement != statement_of(buffers_.flows[flow].read)) continue;
      if (level_on(flow, outer(order.shared))) order.ordered[statement] = true;
      if (level_on(flow, outer(depth - 1))) order.serial[statement] = true;
    }
    return order;
  }

  [[nodiscard]] int stride_cost(int site_index, const std::vector<Index>& step) const {
    const Site& site = placed_.sites[site_index];
    const auto cells = cell_step(site, step);
    if (!cells) return 0;
    const poly::AffineMap to_indices = bases_[site.item].cell.inverse().value();
    const auto moves = [&](const poly::AffineRow& row) { return moved(row, *cells) != 0; };
    const auto moving = std::ranges::count_if(to_indices.rows, moves);
    if (moving == 0 || (moving == 1 && moved(to_indices.rows.back(), *cells) > 0)) return 0;

    if (streamed_[buffers_.buffer_of[site_index]]) return site.writes ? packed_cost : 0;
    if (std::ranges::count(*cells, 0) + 1 < std::ssize(*cells)) return diagonal_cost;
    const int varying = poly::to_affine_map(*site.cell).value().rank();
    return varying < placed_.count(Kind::tiled) ? packed_cost : transposed_cost;
  }

  [[nodiscard]] int cost(const LoopOrder& order) const {
    const int dominant = placed_.stage->dominant;
    const std::vector<Index> step = order.step(placed_.axes());
    int total = skew_cost * static_cast<int>(std::reduce(order.wave.begin(), order.wave.end()));
    const auto tag = poly::to_affine_map(placed_.statements[dominant].tag);
    if (tag && tag->rows.size() > 2 && moved(tag->rows.front(), step) != 0) total += short_cost;
    if (order.shared > 1) total += interleaved_cost;
    if (order.ordered[dominant]) total += ordered_cost;
    if (order.serial[dominant]) total += serial_cost;
    total += serial_cost / 4 * static_cast<int>(std::ranges::count(order.serial, true));
    for (const BufferShape& buffer : buffers_.buffers) {
      const int site = buffer.sites.front();
      if (placed_.sites[site].statement == dominant) total += stride_cost(site, step);
    }
    return total;
  }

  const PlacedStage& placed_;
  const StageBuffers& buffers_;
  const std::vector<bool>& streamed_;
  const std::vector<CellBasis>& bases_;
  std::vector<std::optional<std::vector<Index>>> points_;
  std::map<std::pair<std::size_t, AxisSet>, bool> level_;
};

}  // namespace

int LoopOrder::turn_of(int statement) const {
  return static_cast<int>(std::ranges::find(statements, statement) - statements.begin());
}

std::vector<Index> LoopOrder::step(int axes) const {
  std::vector<Index> step(axes);
  if (loops.empty()) return step;
  step[loops.back()] = 1;
  if (!wave.empty()) step[loops.front()] -= wave[loops.back()];
  return step;
}

std::optional<std::vector<Index>> cell_step(const Site& site, const std::vector<Index>& step) {
  const std::optional<isl::multi_aff>& form = site.cell ? site.cell : site.corner;
  const auto map = form ? poly::to_affine_map(*form) : std::nullopt;
  if (!map) return std::nullopt;
  std::vector<Index> cells;
  cells.reserve(map->rows.size());
  for (const poly::AffineRow& row : map->rows) cells.push_back(moved(row, step));
  return cells;
}

LoopOrder order_with(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<int>& loops) {
  return OrderSearch(placed, buffers, {}, {}).in_order(loops);
}

LoopOrder choose_loop_order(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<bool>& streamed,
                            const std::vector<CellBasis>& bases) {
  return OrderSearch(placed, buffers, streamed, bases).run();
}

}  // namespace cncc::passes
