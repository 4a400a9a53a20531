// Two beam searches: one grows each stage's grid a factor at a time, and one picks a grid for each stage in turn.
#include "placement/placement.hpp"

#include <map>

#include "tiling/sum_order.hpp"

namespace cnc {
namespace {

using Kind = Distribution::Kind;

constexpr std::size_t most_factors = 5;  // So the search takes no longer for more ranks.
constexpr std::size_t grids_grown = 3;
constexpr std::size_t grids_kept = 6;
constexpr std::size_t choices_kept = 24;
constexpr int smaller_grids_tried = 8;
constexpr double longest_alternating_sum = 64;  // Tiles of one rank along an axis.
constexpr double inner_axis_surcharge = 0.01;   // Shares of an outer axis are whole rows of the files.

// Largest first. They are the prime factors, but for the smallest, which merge until there are few enough.
std::vector<int> factors_of(int number) {
  std::vector<int> factors;
  for (int factor = 2; factor * factor <= number; ++factor) {
    for (; number % factor == 0; number /= factor) factors.push_back(factor);
  }
  if (number > 1) factors.push_back(number);
  while (true) {
    std::ranges::sort(factors, std::greater{});
    if (factors.size() <= most_factors) return factors;
    factors.end()[-2] *= factors.back();
    factors.pop_back();
  }
}

struct Candidate {
  StageForecast forecast;
  double price = 0;
};

class GridSearch {
 public:
  GridSearch(const CostModel& model, const PlacementRules& rules, int stage)
      : model_(model),
        rules_(rules),
        request_(rules.requests[stage]),
        stage_(stage),
        space_(model.graph().problem().stages[stage]),
        survey_(model.survey().stages[stage]) {
    for (int axis = 0; axis < space_.sequential + space_.tiled; ++axis) {
      const bool given = !request_.axes.empty();
      uncut_.push_back({given ? request_.axes[axis] : Distribution{}});
      if (given ? request_.axes[axis].kind != Kind::none : axis >= space_.sequential) axes_.push_back(axis);
    }
  }

  // The best first.
  [[nodiscard]] std::vector<Candidate> candidates(int ranks) const {
    if (axes_.empty() || ranks == 1) return {priced(uncut_)};
    if (!rules_.grid.empty()) return on_given_grid();
    std::vector<Candidate> found = grids_of(ranks);
    // A prime count may be more than any one axis has tiles for, and a smaller count may fit several.
    for (int fewer = ranks - 1; rules_.every_rank && request_.axes.empty() && fewer >= ranks - smaller_grids_tried;
         --fewer) {
      if (fewer <= found.front().forecast.ranks) break;
      std::ranges::move(grids_of(fewer), std::back_inserter(found));
      keep_best(found, grids_kept);
    }
    if (rules_.every_rank) {
      const double most = found.front().forecast.ranks;
      std::erase_if(found, [&](const Candidate& each) { return each.forecast.ranks < most; });
    }
    return found;
  }

 private:
  [[nodiscard]] Candidate priced(Shares shares) const {
    int stride = 1;
    double surcharge = 1;
    for (int axis = static_cast<int>(shares.size()) - 1; axis >= 0; --axis) {
      Share& share = shares[axis];
      share.rank_stride = stride;
      share.mirrored = share.distribution.kind == Kind::cyclic ? space_.plan->axes[axis].reversed
                                                               : share.parts > 1 && survey_.descends[axis];
      stride *= share.parts;
      if (share.parts > 1) surcharge += inner_axis_surcharge * (axis - space_.sequential);
    }
    Candidate candidate{model_.stage(stage_, std::move(shares))};
    // Loading arrays takes time too, so a large problem is spread even when its steps cannot run side by side.
    candidate.price =
        surcharge * candidate.forecast.seconds + candidate.forecast.array_bytes * model_.costs().allocate_per_byte;
    return candidate;
  }

  void keep_best(std::vector<Candidate>& candidates, std::size_t count) const {
    std::ranges::stable_sort(candidates, {}, [&](const Candidate& each) {
      return std::pair(rules_.every_rank ? -each.forecast.ranks : 0, each.price);
    });
    std::vector<Candidate> best;
    for (Candidate& candidate : candidates) {
      const auto same = [&](const Candidate& other) { return other.forecast.shares == candidate.forecast.shares; };
      if (best.size() < count && std::ranges::none_of(best, same)) best.push_back(std::move(candidate));
    }
    candidates = std::move(best);
  }

  [[nodiscard]] bool rounds_along(int axis) const {
    return std::ranges::any_of(space_.plan->buffers, [&](const BufferPlan& buffer) {
      return rounds(model_.graph().problem().plan, buffer) && reduced_axes(space_, buffer)[axis];
    });
  }

  [[nodiscard]] std::vector<Distribution> distributions(int axis, int parts) const {
    if (!request_.axes.empty()) return {request_.axes[axis]};
    if (request_.one_word) return {*request_.one_word};
    if (gathers_nearby(model_.graph().problem(), stage_)) return {{Kind::block}};
    // Long runs send less than `cyclic`, and follow work that moves along the axis better than `block`.
    double line = 0;
    for (const StageSurvey::Sample& sample : survey_.samples)
      line += sample.work * static_cast<double>(extent(sample.lines, axis));
    std::vector<Distribution> all{{Kind::block}};
    // The terms of a sum that rounds wait for their neighbours, and would pile up whenever one rank is ahead.
    if (line / parts <= longest_alternating_sum || !rounds_along(axis)) all.push_back({Kind::cyclic});
    if (const auto run = static_cast<Index>(line / parts / 4); run > 1) all.push_back({Kind::cyclic, run});
    return all;
  }

  void add_cuts(Shares shares, int axis, int factor, std::vector<Candidate>& candidates) const {
    shares[axis].parts *= factor;
    for (const Distribution& distribution : distributions(axis, shares[axis].parts)) {
      shares[axis].distribution = distribution;
      candidates.push_back(priced(shares));
    }
  }

  // The grid's axes go to the stage's in order. Those that are left over fold into the last.
  [[nodiscard]] std::vector<Candidate> on_given_grid() const {
    std::vector<int> grid = rules_.grid;
    for (; grid.size() > axes_.size(); grid.pop_back()) grid.end()[-2] *= grid.back();
    std::vector<Candidate> found{priced(uncut_)};
    for (std::size_t level = 0; level < grid.size(); ++level) {
      std::vector<Candidate> grown;
      for (const Candidate& candidate : found) {
        const Shares& shares = candidate.forecast.shares;
        if (!request_.axes.empty()) {
          add_cuts(shares, axes_[level], grid[level], grown);
          continue;
        }
        for (Index next = std::ssize(axes_) - std::ssize(grid) + static_cast<Index>(level);
             next >= 0 && shares[axes_[next]].distribution.kind == Kind::none; --next)
          add_cuts(shares, axes_[next], grid[level], grown);
      }
      keep_best(found = std::move(grown), 2 * grids_kept);
    }
    std::erase_if(found,
                  [most = found.front().forecast.ranks](const Candidate& each) { return each.forecast.ranks < most; });
    return found;
  }

  // Also the best on the way there, and each grid of one axis, which may be what the next stage needs.
  [[nodiscard]] std::vector<Candidate> grids_of(int ranks) const {
    std::vector<Candidate> found;
    std::vector<Candidate> beam{priced(uncut_)};
    for (const int factor : factors_of(ranks)) {
      keep_best(beam, grids_grown);
      if (!rules_.every_rank) found.push_back(beam.front());
      std::vector<Candidate> grown;
      for (const Candidate& candidate : beam) {
        for (const int axis : axes_) add_cuts(candidate.forecast.shares, axis, factor, grown);
      }
      beam = std::move(grown);
    }
    keep_best(beam, grids_kept);
    std::ranges::move(beam, std::back_inserter(found));
    for (const int axis : axes_) {
      Shares shares = uncut_;
      shares[axis] = {distributions(axis, ranks).front(), ranks};
      found.push_back(priced(shares));
    }
    keep_best(found, found.size());
    return found;
  }

  const CostModel& model_;
  const PlacementRules& rules_;
  const PlacementRequest& request_;
  int stage_;
  const StageSpace& space_;
  const StageSurvey& survey_;
  Shares uncut_;
  std::vector<int> axes_;  // That may be cut.
};

// A candidate for each of the first stages.
struct Choice {
  std::vector<int> picks;
  double price = 0;
};

// A route between two stages is paid for when the later of them is picked.
Choice cheapest_together(const CostModel& model, const std::vector<std::vector<Candidate>>& candidates) {
  std::vector<Choice> beam(1);
  for (int stage = 0; stage < std::ssize(candidates); ++stage) {
    std::vector<Choice> longer;
    for (const Choice& choice : beam) {
      for (int pick = 0; pick < std::ssize(candidates[stage]); ++pick) {
        longer.emplace_back(Choice{choice.picks, choice.price + candidates[stage][pick].price}).picks.push_back(pick);
      }
    }
    for (const Route& route : model.survey().routes) {
      if (route.from_stage == route.to_stage || std::max(route.from_stage, route.to_stage) != stage) continue;
      std::map<std::pair<int, int>, double> seconds;
      for (Choice& choice : longer) {
        const std::pair picks{choice.picks[route.from_stage], choice.picks[route.to_stage]};
        const auto [known, fresh] = seconds.try_emplace(picks);
        if (fresh) {
          known->second = model
                              .exchange(route, candidates[route.from_stage][picks.first].forecast,
                                        candidates[route.to_stage][picks.second].forecast)
                              .seconds;
        }
        choice.price += known->second;
      }
    }
    std::ranges::stable_sort(longer, {}, &Choice::price);
    longer.resize(std::min(longer.size(), choices_kept));
    beam = std::move(longer);
  }
  return beam.front();
}

Placement::Reason reason_for(const PlacementRequest& request, const Candidate& picked, const Candidate& best,
                             int ranks) {
  using Reason = Placement::Reason;
  if (!request.axes.empty()) return request.from_line ? Reason::line : Reason::option;
  if (picked.price > 1.03 * best.price) return Reason::keeps_values;
  return picked.forecast.ranks < ranks ? Reason::fewer_ranks : Reason::fastest;
}

}  // namespace

Placements choose_placements(const CostModel& model, const PlacementRules& rules, int ranks) {
  std::vector<std::vector<Candidate>> candidates;
  for (int stage = 0; stage < model.graph().stages(); ++stage)
    candidates.push_back(GridSearch(model, rules, stage).candidates(ranks));
  const Choice choice = cheapest_together(model, candidates);
  const auto picked = [&](int stage) -> const Candidate& { return candidates[stage][choice.picks[stage]]; };

  Placements placements{{}, std::vector<ExchangeKind>(model.graph().problem().channels.size()), choice.price};
  for (int stage = 0; stage < model.graph().stages(); ++stage) {
    placements.stages.push_back({picked(stage).forecast.shares,
                                 reason_for(rules.requests[stage], picked(stage), candidates[stage].front(), ranks)});
  }
  for (const Route& route : model.survey().routes) {
    const ExchangeKind kind =
        model.exchange(route, picked(route.from_stage).forecast, picked(route.to_stage).forecast).kind;
    for (const int channel : route.channels) placements.kinds[channel] = kind;
  }
  return placements;
}

}  // namespace cnc
