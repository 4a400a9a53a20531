#include "passes/plain_order.hpp"

#include <algorithm>
#include <numeric>

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;

// Rough costs of an innermost loop, in relation to each other.
constexpr int narrow_loop_cost = 200;
constexpr int waiting_loop_cost = 100;
constexpr int most_crossing_cost = 90;  // Rows that are crossed in strips still beat a loop that waits for itself.
constexpr int crossing_cost = 30;
constexpr int reused_crossing_cost = 10;  // What a stage reads many times is in cache.
constexpr int gapped_cost = 2;
constexpr int spreading_cost =
    1;  // It loads and stores a total in each step, where another loop keeps it in a register.

std::optional<std::vector<Index>> step_along(const PlacedStage& placed, const Site& site, int axis) {
  std::vector<Index> step(placed.axes());
  step[axis] = 1;
  return cell_step(site, step);
}

bool only_along(const std::vector<Index>& step, int dimension) {
  return dimension >= 0 && step[dimension] != 0 && std::ranges::count(step, 0) + 1 == std::ssize(step);
}

class PlainOrderSearch {
 public:
  PlainOrderSearch(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                   const std::vector<int>& rows)
      : placed_(placed),
        buffers_(buffers),
        flow_(flow),
        rows_(rows),
        axes_(placed.axes() - placed.count(Kind::sequential)) {
    std::iota(axes_.begin(), axes_.end(), placed.count(Kind::sequential));
  }

  [[nodiscard]] LoopOrder run() const {
    if (placed_.count(Kind::whole) > 0 || axes_.size() < 2) return order_with(placed_, buffers_, axes_);
    if (const std::optional<std::vector<int>> inner = register_loops()) return ending_in(*inner);

    std::optional<std::pair<int, LoopOrder>> best;
    for (const int inner : std::vector(axes_.rbegin(), axes_.rend())) {
      LoopOrder order = ending_in({inner});
      const int crossing = crossing_of(inner);
      order.crosses_rows = crossing >= crossing_cost;
      const int price = std::min(crossing, most_crossing_cost) + (wide(inner) ? 0 : narrow_loop_cost) +
                        (spreads(inner) ? spreading_cost : 0) +
                        (order.serial[placed_.stage->dominant] ? waiting_loop_cost : 0);
      if (!best || price < best->first) best.emplace(price, std::move(order));
    }
    return best.value().second;
  }

 private:
  [[nodiscard]] bool wide(int axis) const { return !placed_.stage->axes[axis].narrow; }

  [[nodiscard]] LoopOrder ending_in(const std::vector<int>& inner) const {
    std::vector<int> loops = axes_;
    for (const int axis : inner) {
      std::erase(loops, axis);
      loops.push_back(axis);
    }
    return order_with(placed_, buffers_, loops);
  }

  [[nodiscard]] bool follows(const Site& site, int axis) const {
    const auto step = step_along(placed_, site, axis);
    return !step || !all_zero(*step);
  }

  // Whether the loop offers the same operands to many totals, as a histogram does to its bins.
  [[nodiscard]] bool spreads(int axis) const {
    bool moves = false;
    for (const Site& site : placed_.sites) {
      if (site.statement != placed_.stage->dominant || !follows(site, axis)) continue;
      if (!site.writes || flow_.items[site.item].reduction == ir::Reduction::none) return false;
      moves = true;
    }
    return moves;
  }

  [[nodiscard]] int crossing_of(int inner) const {
    int total = 0;
    for (const BufferShape& buffer : buffers_.buffers) {
      const Site& site = placed_.sites[buffer.sites.front()];
      const auto step = step_along(placed_, site, inner);
      if (site.statement != placed_.stage->dominant || !step || all_zero(*step)) continue;
      const bool reused = std::ranges::any_of(axes_, [&](int axis) { return wide(axis) && !follows(site, axis); });
      total += !only_along(*step, rows_[site.item])       ? (reused ? reused_crossing_cost : crossing_cost)
               : std::abs((*step)[rows_[site.item]]) == 1 ? 0
                                                          : gapped_cost;
    }
    return total;
  }

  // The loops over waves, rows and columns, if the stage only adds products to a sum as a matrix product does.
  [[nodiscard]] std::optional<std::vector<int>> register_loops() const {
    const std::vector<Site>& sites = placed_.sites;
    const auto sum = std::ranges::find_if(sites, &Site::writes);
    if (std::ranges::count_if(sites, &Site::writes) != 1 || flow_.items[sum->item].reduction == ir::Reduction::none ||
        !std::ranges::all_of(sites, [](const Site& site) { return site.cell.has_value(); })) {
      return std::nullopt;
    }
    const auto find = [&](const auto& fits) {
      const auto axis = std::find_if(axes_.rbegin(), axes_.rend(), [&](int each) { return wide(each) && fits(each); });
      return axis == axes_.rend() ? -1 : *axis;
    };
    const int wave = find([&](int axis) { return !follows(*sum, axis); });
    const int column = find([&](int axis) {
      const auto step = step_along(placed_, *sum, axis);
      return step && only_along(*step, rows_[sum->item]);
    });
    const int row = find([&](int axis) {
      return column >= 0 && axis != column && follows(*sum, axis) && std::ranges::all_of(sites, [&](const Site& site) {
               return site.writes || !follows(site, axis) || !follows(site, column);
             });
    });
    return wave < 0 || row < 0 ? std::nullopt : std::optional(std::vector{wave, row, column});
  }

  const PlacedStage& placed_;
  const StageBuffers& buffers_;
  const Dataflow& flow_;
  const std::vector<int>& rows_;
  std::vector<int> axes_;
};

}  // namespace

std::vector<int> row_dimensions(const poly::Model& model, const Dataflow& flow, const std::vector<CellBasis>& bases,
                                const FixedDimensions& fixed) {
  std::vector<int> rows;
  for (std::size_t item = 0; item < flow.items.size(); ++item) {
    const isl::set& produced = model.produced(flow.items[item].declared);
    const isl::set cells = produced.apply(poly::to_multi_aff(produced.space(), bases[item].cell).as_map());
    int dimension = flow.items[item].dimensions - 1;
    while (dimension >= 0 && (fixed[item][dimension] || is_narrow(cells, dimension))) --dimension;
    rows.push_back(dimension);
  }
  return rows;
}

LoopOrder choose_plain_order(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                             const std::vector<int>& rows) {
  return PlainOrderSearch(placed, buffers, flow, rows).run();
}

bool walks_along(const PlacedStage& placed, const Site& site, const LoopOrder& order, int dimension) {
  const auto step = order.loops.empty() ? std::nullopt : step_along(placed, site, order.loops.back());
  return step && only_along(*step, dimension);
}

}  // namespace cncc::passes
