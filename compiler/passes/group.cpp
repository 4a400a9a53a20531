#include "passes/group.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "poly/export.hpp"
#include "poly/lattice.hpp"

namespace cncc::passes {
namespace {

isl::map level_pairs(const Link& link, const Axis& axis) {
  return poly::call(isl_pw_aff_eq_map, axis[link.from], axis[link.to]);
}

}  // namespace

int free_variables(const isl::set& set) {
  int most = 0;
  for (const isl::basic_set& piece : poly::convex_pieces(set)) {
    const cnc::Polytope polytope = poly::to_polytope(poly::call(isl_basic_set_remove_divs, piece));
    most = std::max(most, polytope.variables - poly::AffineMap{polytope.variables, 0, polytope.equalities}.rank());
  }
  return most;
}

poly::AffineMap Statement::affine_axes() const {
  poly::AffineMap map{variables(), poly::ask(isl_set_dim, domain, isl_dim_param), {}};
  for (const isl::pw_aff& axis : axes) {
    if (const auto row = poly::to_row(axis)) map.rows.push_back(*row);
  }
  return map;
}

bool Statement::gains_from(const isl::pw_aff& axis) const {
  const auto row = poly::to_row(axis);
  if (!row) return false;
  poly::AffineMap map = affine_axes();
  const int before = map.rank();
  map.rows.push_back(*row);
  return map.rank() > before;
}

Group Group::subset(const std::vector<int>& members) const {
  Group part;
  std::vector<int> renumbered(statements.size(), -1);
  for (const int member : members) {
    renumbered[member] = part.size();
    part.statements.push_back(statements[member]);
  }
  for (const Link& link : links) {
    if (renumbered[link.from] < 0 || renumbered[link.to] < 0) continue;
    part.links.push_back({renumbered[link.from], renumbered[link.to], link.relation});
  }
  return part;
}

// Tarjan's algorithm along reversed links, which finishes a component right after its producers.
std::vector<std::vector<int>> Group::components() const {
  std::vector<std::vector<int>> producers(statements.size());
  for (const Link& link : links) producers[link.to].push_back(link.from);

  std::vector<std::vector<int>> found;
  std::vector<int> stack;
  constexpr int unseen = -1;
  std::vector<int> lowest(statements.size(), unseen);  // The lowest stack position that a statement reaches.
  const std::function<void(int)> visit = [&](int statement) {
    const int position = static_cast<int>(stack.size());
    lowest[statement] = position;
    stack.push_back(statement);
    for (const int producer : producers[statement]) {
      if (lowest[producer] == unseen) visit(producer);
      lowest[statement] = std::min(lowest[statement], lowest[producer]);
    }
    if (lowest[statement] < position) return;
    std::ranges::sort(found.emplace_back(stack.begin() + position, stack.end()));
    stack.resize(position);
    for (const int member : found.back()) lowest[member] = size();
  };
  for (int statement = 0; statement < size(); ++statement) {
    if (lowest[statement] == unseen) visit(statement);
  }
  return found;
}

bool Group::acyclic() const {
  return std::ranges::none_of(links, [](const Link& link) { return link.from == link.to; }) &&
         components().size() == statements.size();
}

int Group::dominant() const {
  std::vector<std::pair<int, int>> weight;
  weight.reserve(statements.size());
  for (const Statement& statement : statements)
    weight.emplace_back(size() > 1 ? free_variables(statement.domain) : 0, 0);
  for (const Link& link : links) ++weight[link.to].second;
  return static_cast<int>(std::ranges::max_element(weight) - weight.begin());
}

bool Group::exhausted() const {
  return std::ranges::all_of(statements, [](const Statement& each) { return each.affine_axes().injective(); });
}

bool Group::gains_from(const Axis& axis) const {
  for (int statement = 0; statement < size(); ++statement) {
    if (statements[statement].gains_from(axis[statement])) return true;
  }
  return std::ranges::any_of(links,
                             [&](const Link& link) { return !link.relation.is_subset(level_pairs(link, axis)); });
}

void Group::append(const Axis& axis) {
  for (int statement = 0; statement < size(); ++statement) statements[statement].axes.push_back(axis[statement]);
  for (Link& link : links) link.relation = link.relation.intersect(level_pairs(link, axis));
  std::erase_if(links, [](const Link& link) { return link.relation.is_empty(); });
}

Distances::Distances(const isl::map& relation, const isl::map& from, const isl::map& to) {
  relation.apply_domain(from).apply_range(to).deltas().project_out_all_params().foreach_basic_set(
      [&](const isl::basic_set& piece) {
        if (piece.is_empty()) return;
        if (const auto point = poly::only_point(piece)) {
          points_.push_back(*point);
        } else {
          sets_.emplace_back(piece);
        }
      });
}

std::optional<Index> Distances::minimum(const std::vector<Index>& weights) const {
  Index least = std::numeric_limits<Index>::max() / 2;
  for (const std::vector<Index>& point : points_) {
    least = std::min(least, std::inner_product(weights.begin(), weights.end(), point.begin(), Index{0}));
  }
  for (const isl::set& set : sets_) {
    const isl::val value = set.min_val(poly::linear_form(set.space(), weights));
    if (!value.is_int()) return std::nullopt;
    least = std::min(least, poly::to_index(value));
  }
  return least;
}

bool Distances::bounded() const {
  return std::ranges::all_of(sets_, [](const isl::set& set) { return poly::ask(isl_set_is_bounded, set); });
}

// Bellman-Ford: a cycle of links whose least distances sum below zero never settles.
std::optional<std::vector<Index>> forward_offsets(const Group& group, const std::vector<Distances>& distances,
                                                  const std::vector<Index>& weights) {
  std::vector<Index> least;
  for (std::size_t link = 0; link < distances.size(); ++link) {
    const std::optional<Index> minimum = distances[link].minimum(weights);
    if (!minimum || (*minimum < 0 && group.links[link].from == group.links[link].to)) return std::nullopt;
    least.push_back(*minimum);
  }
  std::vector<Index> offsets(group.statements.size());
  for (int round = 0; round <= group.size(); ++round) {
    bool settled = true;
    for (std::size_t link = 0; link < least.size(); ++link) {
      const Index needed = offsets[group.links[link].from] - least[link];
      if (offsets[group.links[link].to] >= needed) continue;
      offsets[group.links[link].to] = needed;
      settled = false;
    }
    if (settled) return offsets;
  }
  return std::nullopt;
}

}  // namespace cncc::passes
