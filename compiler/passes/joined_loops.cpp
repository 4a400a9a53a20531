#include "passes/joined_loops.hpp"

#include <algorithm>

#include "passes/aligned_band.hpp"
#include "passes/sites.hpp"
#include "poly/lattice.hpp"

namespace cncc::passes {
namespace {

bool holds(const Cluster& cluster, int statement) { return std::ranges::count(cluster.members, statement) > 0; }

bool lies_between(const Link& link, const Cluster& a, const Cluster& b) {
  return (holds(a, link.from) && holds(b, link.to)) || (holds(b, link.from) && holds(a, link.to));
}

// The group in which each cluster is a cycle. Only the ends of the links that close them mean anything.
Group with_clusters_tied(Group group, const std::vector<Cluster>& clusters) {
  for (const Cluster& cluster : clusters) {
    for (const int member : cluster.members) {
      const isl::map tie = group.statements[member].domain.identity();
      group.links.push_back({member, cluster.members.front(), tie});
      group.links.push_back({cluster.members.front(), member, tie});
    }
  }
  return group;
}

std::vector<Axis> possible_rounds(const Group& group, const Cluster& cluster) {
  if (cluster.rounds) return {*cluster.rounds};
  std::vector<Axis> axes;
  const Statement& statement = group.statements[cluster.members.front()];
  for (int variable = 0; variable < statement.variables() && cluster.members.size() == 1; ++variable) {
    const isl::aff form = poly::coordinate_form(statement.domain.space(), variable);
    if (!statement.gains_from(form) || is_narrow(statement.domain, variable)) continue;
    axes.push_back({form});
    axes.push_back({form.neg()});
  }
  return axes;
}

std::optional<Cluster> joined(const Group& group, const Cluster& loop, const Cluster& other) {
  // One number for each round is cheaper kept than made in a phase of its own.
  const auto carries_slices = [&](const Link& link) {
    const Statement& producer = group.statements[link.from];
    return lies_between(link, loop, other) && free_variables(producer.domain) > std::ssize(producer.axes) + 1;
  };
  if (std::ranges::none_of(group.links, carries_slices)) return std::nullopt;

  Cluster both = loop;
  both.members.insert(both.members.end(), other.members.begin(), other.members.end());
  const Group together = group.subset(both.members);
  const auto is_other = [&](int statement) { return statement >= std::ssize(loop.members); };
  for (const Axis& own : possible_rounds(group, other)) {
    Axis axis = loop.rounds.value();
    axis.insert(axis.end(), own.begin(), own.end());
    const auto keeps_pace = [&](const Link& link) {
      return is_other(link.from) == is_other(link.to) ||
             Distances(link.relation, axis[link.from].as_map(), axis[link.to].as_map()).bounded();
    };
    if (!std::ranges::all_of(together.links, keeps_pace)) continue;
    both.rounds = shifted_forwards(together, axis, 0);
    if (both.rounds) return both;
  }
  return std::nullopt;
}

// Returns whether the loop took in another cluster, which is then left empty.
bool grow(const Group& group, std::vector<Cluster>& clusters, std::size_t loop) {
  for (std::size_t other = 0; other < clusters.size(); ++other) {
    if (other == loop || clusters[other].members.empty()) continue;
    const std::optional<Cluster> both = joined(group, clusters[loop], clusters[other]);
    if (!both) continue;
    std::vector<Cluster> trial = clusters;
    trial[loop] = *both;
    trial[other] = {};
    // No third cluster may have to run after one of the two and before the other.
    const auto left = std::ranges::count_if(trial, [](const Cluster& each) { return !each.members.empty(); });
    if (std::ssize(with_clusters_tied(group, trial).components()) != left) continue;
    clusters = std::move(trial);
    return true;
  }
  return false;
}

}  // namespace

std::vector<Cluster> join_loops(const Group& group, const std::function<std::optional<Axis>(const Group&)>& rounds_of) {
  std::vector<Cluster> clusters;
  for (const std::vector<int>& members : group.components()) {
    const Group part = group.subset(members);
    clusters.push_back({members, part.acyclic() ? std::nullopt : rounds_of(part)});
  }
  for (std::size_t loop = 0; loop < clusters.size(); ++loop) {
    for (bool growing = clusters[loop].rounds.has_value(); growing;) growing = grow(group, clusters, loop);
  }
  std::vector<Cluster> ordered;
  for (const std::vector<int>& members : with_clusters_tied(group, clusters).components())
    ordered.push_back(
        *std::ranges::find_if(clusters, [&](const Cluster& each) { return holds(each, members.front()); }));
  return ordered;
}

}  // namespace cncc::passes
