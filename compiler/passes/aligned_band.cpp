#include "passes/aligned_band.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cncc::passes {
namespace {

using poly::AffineMap;
using Weights = std::vector<Index>;

// A steeper skew leaves too few points in a tile to be worth more than a sequential axis.
constexpr Index steepest_skew = 256;

// The map that takes an instance to the placed one that names the same item.
std::optional<AffineMap> through_item(const std::vector<Action::Access>& placed,
                                      const std::vector<Action::Access>& unplaced) {
  for (const Action::Access& known : placed) {
    const std::optional<AffineMap> inverse = known.indices.inverse();
    for (const Action::Access& access : unplaced) {
      if (inverse && access.item == known.item && access.indices.injective()) return inverse->after(access.indices);
    }
  }
  return std::nullopt;
}

// Offsets are found later, from all the dependences. Only a border keeps the constant that places it.
std::optional<AffineMap> without_offsets(std::optional<AffineMap> map) {
  if (!map) return map;
  for (poly::AffineRow& row : map->rows) {
    if (std::any_of(row.begin(), row.begin() + map->variables, [](Index factor) { return factor != 0; })) {
      row.back() = 0;
    }
  }
  return map;
}

// Ways to lay an action beside a placed one, best first.
constexpr int alignment_rules = 4;
std::optional<AffineMap> relative_position(int rule, const Action& placed, const Action& action, int sizes) {
  switch (rule) {
    case 0:
      return through_item(placed.writes, action.writes);
    case 1:
      return without_offsets(through_item(placed.writes, action.reads));
    case 2:
      return without_offsets(through_item(placed.reads, action.writes));
    default:
      if (placed.variables.size() != action.variables.size()) return std::nullopt;
      return AffineMap::identity(static_cast<int>(action.variables.size()), sizes);
  }
}

class SkewSearch {
 public:
  SkewSearch(const Group& group, const std::vector<Distances>& distances) : group_(group), distances_(distances) {}

  struct Row {
    int variable = 0;
    Weights weights;
    Index skew = 0;
  };

  // The least skew by the rows so far that makes `sign` times the variable legal. More skew never hurts, since no
  // cycle of links runs backwards on those rows.
  [[nodiscard]] std::optional<Row> least_skew(int variables, int variable, Index sign) const {
    Weights factors(rows_.size());
    const auto weights = [&] {
      Weights sum(variables);
      sum[variable] = sign;
      for (std::size_t r = 0; r < rows_.size(); ++r) {
        for (int column = 0; column < variables; ++column) sum[column] += factors[r] * rows_[r].weights[column];
      }
      return sum;
    };
    const auto legal = [&] { return forward_offsets(group_, distances_, weights()).has_value(); };

    // The earliest rows are tried alone first: they are the least skewed themselves.
    const auto becomes_legal = [&](std::size_t rows) {
      for (Index skew = 1; skew <= steepest_skew; skew *= 4) {
        std::fill_n(factors.begin(), rows, skew);
        if (legal()) return true;
      }
      return false;
    };
    bool found = legal();
    for (std::size_t rows = 1; !found && rows <= rows_.size(); ++rows) found = becomes_legal(rows);
    if (!found) return std::nullopt;
    for (std::size_t row = factors.size(); row-- > 0;) {
      for (Index low = 0; low < factors[row];) {
        const Index high = std::exchange(factors[row], (low + factors[row]) / 2);
        if (!legal()) low = std::exchange(factors[row], high) + 1;
      }
    }
    return Row{variable, weights(), std::reduce(factors.begin(), factors.end())};
  }

  // `taken` holds the axes that the dominant statement has already.
  std::vector<Row> run(AffineMap taken) {
    const AffineMap units = AffineMap::identity(taken.variables, taken.sizes);
    while (true) {
      std::optional<Row> best;
      for (int variable = 0; variable < taken.variables && (!best || best->skew > 0); ++variable) {
        AffineMap wider = taken;
        wider.rows.push_back(units.rows[variable]);
        if (wider.rank() == taken.rank()) continue;
        for (const Index sign : {1, -1}) {
          const std::optional<Row> row = least_skew(taken.variables, variable, sign);
          if (row && (!best || row->skew < best->skew)) best = row;
          if (best && best->skew == 0) break;
        }
      }
      if (!best) break;
      taken.rows.push_back(units.rows[best->variable]);
      rows_.push_back(*best);
    }
    std::ranges::sort(rows_, {}, &Row::variable);
    return rows_;
  }

 private:
  const Group& group_;
  const std::vector<Distances>& distances_;
  std::vector<Row> rows_;
};

}  // namespace

std::optional<std::vector<AffineMap>> align(const Dataflow& flow, const Group& group, int anchor) {
  const int sizes = group.statements[anchor].affine_axes().sizes;
  std::vector<AffineMap> positions(group.statements.size());
  positions[anchor] = AffineMap::identity(group.statements[anchor].variables(), sizes);
  std::vector<int> placed{anchor};
  std::vector<int> waiting(group.statements.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::erase(waiting, anchor);

  // Each rule is tried once on each placed statement, and only when the better rules have run dry.
  std::vector<std::size_t> tried(alignment_rules);
  for (int rule = 0; !waiting.empty();) {
    if (tried[rule] == placed.size()) {
      if (++rule == alignment_rules) return std::nullopt;
      continue;
    }
    const int known = placed[tried[rule]++];
    std::erase_if(waiting, [&](int statement) {
      const auto position = relative_position(rule, flow.actions[group.statements[known].action],
                                              flow.actions[group.statements[statement].action], sizes);
      if (!position) return false;
      positions[statement] = positions[known].after(*position);
      placed.push_back(statement);
      return true;
    });
    rule = 0;
  }
  return positions;
}

std::optional<Axis> shifted_forwards(const Group& group, Axis axis, int anchor) {
  std::vector<Distances> distances;
  distances.reserve(group.links.size());
  for (const Link& link : group.links) {
    distances.emplace_back(link.relation, axis[link.from].as_map(), axis[link.to].as_map());
  }
  const auto offsets = forward_offsets(group, distances, {1});
  if (!offsets) return std::nullopt;
  for (int statement = 0; statement < group.size(); ++statement) {
    axis[statement] = axis[statement].add_constant((*offsets)[statement] - (*offsets)[anchor]);
  }
  return axis;
}

Band aligned_band(const Dataflow& flow, const Group& group) {
  const int anchor = group.dominant();
  const auto positions = align(flow, group, anchor);
  if (!positions) return {};

  std::vector<isl::map> maps;
  maps.reserve(group.statements.size());
  for (int statement = 0; statement < group.size(); ++statement) {
    maps.push_back(poly::to_multi_aff(group.statements[statement].domain.space(), (*positions)[statement]).as_map());
  }
  Band band{.axes = {}, .uniform = true};
  std::vector<Distances> distances;
  for (const Link& link : group.links) {
    distances.emplace_back(link.relation, maps[link.from], maps[link.to]);
    band.uniform = band.uniform && (link.from == link.to || distances.back().bounded());
  }

  for (const SkewSearch::Row& row : SkewSearch(group, distances).run(group.statements[anchor].affine_axes())) {
    const Weights offsets = forward_offsets(group, distances, row.weights).value_or(Weights{});
    Axis& axis = band.axes.emplace_back();
    for (int statement = 0; statement < group.size(); ++statement) {
      poly::AffineRow form = (*positions)[statement].combine(row.weights);
      form.back() += offsets[statement] - offsets[anchor];
      axis.emplace_back(poly::to_aff(group.statements[statement].domain.space(), form));
    }
  }
  return band;
}

}  // namespace cncc::passes
