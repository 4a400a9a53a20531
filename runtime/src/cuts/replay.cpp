#include "cuts/replay.hpp"

#include <numeric>

#include "cuts/roles.hpp"

namespace cnc {
namespace {

// A window that runs again is this much longer than it was, for steps that read the rounds next to their own.
constexpr Index overlapping_rounds = 4;

double bytes_kept(const Parts& parts, const History& history, const Cut& from, const Cut& to) {
  return total_bytes(
      bytes_left(parts, {from, to}, [&](const Link& link) { return !link.partial && !history.holds(parts, link); }));
}

// Leaves at least `reserve` of the budget to the cuts from the start, which evens out the windows.
std::optional<std::vector<Cut>> first_sweep(const Cuts& cuts, const History& history, const Replay::Budget& budget,
                                            double reserve) {
  Cut start = cuts.parts().start();
  while (cuts.leader(start) >= 0 && cuts.leader(start) < history.leader) start = cuts.after(start, unbounded);
  std::vector<Cut> kept{start};
  for (double bytes = 0; cuts.leader(kept.back()) == history.leader;) {
    const Index rounds = static_cast<Index>((budget.bytes - std::max(bytes, reserve)) / budget.round_bytes);
    if (rounds <= overlapping_rounds) return std::nullopt;
    Cut next = cuts.after(kept.back(), rounds - overlapping_rounds);
    bytes += bytes_kept(cuts.parts(), history, kept.back(), next);
    kept.push_back(std::move(next));
  }
  return kept;
}

}  // namespace

BytesByItem Replay::bytes_per_round(const Cuts& cuts, int leader) {
  const Parts& parts = cuts.parts();
  const Cut half = halfway(parts, leader);
  const Cut next = keeping_pace(parts, half, leader, half[leader] + 1);
  return bytes_left(parts, {half, next}, [&](const Link& link) {
    const Part& writer = parts[link.from];
    return !link.partial && writer.leader == leader && writer.axis >= 0 && parts[link.to].leader != leader;
  });
}

History Replay::large_history(const Cuts& cuts, double bytes) {
  History history;
  for (int leader = 0; leader < cuts.parts().size() && history.items.empty(); ++leader) {
    if (cuts.parts()[leader].role != Part::Role::leader) continue;
    history.leader = leader;
    for (const auto& [item, per_round] : bytes_per_round(cuts, leader)) {
      if (per_round * static_cast<double>(cuts.parts()[leader].length()) > bytes) history.items.insert(item);
    }
  }
  return history;
}

// A history that is read backwards frees the last cuts first, so it can have the whole budget at the start.
std::optional<Replay> Replay::plan(const Cuts& cuts, const History& history, const Budget& budget) {
  for (const double reserve : {0.0, budget.bytes / 2}) {
    std::optional<std::vector<Cut>> kept = first_sweep(cuts, history, budget, reserve);
    if (!kept) continue;
    Replay replay(cuts, history, std::move(*kept), budget);
    if (replay.fits_from(replay.kept_.front())) return replay;
  }
  return std::nullopt;
}

Replay::Replay(const Cuts& cuts, History history, std::vector<Cut> kept, const Budget& budget)
    : cuts_(&cuts), history_(std::move(history)), kept_(std::move(kept)), kept_bytes_{0}, budget_(budget) {
  for (std::size_t next = 1; next < kept_.size(); ++next)
    kept_bytes_.push_back(kept_bytes_.back() + bytes_kept(cuts.parts(), history_, kept_[next - 1], kept_[next]));
}

Window Replay::with_repeats(const Cut& from, const Cut& to) const {
  const Parts& parts = cuts_->parts();
  Cut first = parts.end();
  Cut last = parts.start();
  for (const Link& link : parts.links()) {
    if (!history_.holds(parts, link)) continue;
    const Rounds readers =
        cuts_->open_sum(link.to, to) != nullptr ? parts.rest(link.to, from) : Rounds{from[link.to], to[link.to]};
    if (const std::optional<Ends> ends = parts.between(link, {0, from[link.from]}, readers)) {
      const Rounds writers = parts.rounds_of(link.from, ends->writer);
      first[link.from] = std::min(first[link.from], writers.begin);
      last[link.from] = std::max(last[link.from], writers.end);
    }
  }
  if (last == parts.start()) return {from, to};

  const auto is_early_enough = [&](const Cut& cut) { return std::ranges::equal(cut, first, std::less_equal()); };
  const auto found = std::find_if(kept_.rbegin(), kept_.rend(), is_early_enough);
  const Cut start = found == kept_.rend() ? parts.start() : *found;
  Window window{from, to, std::vector<Rounds>(from.size())};
  for (int part = parts.size() - 1; part >= 0; --part) {
    Rounds& again = window.again[part] = {start[part], last[part]};
    for (const Link& link : parts.links()) {
      if (link.from != part || link.to == part) continue;
      if (const std::optional<Ends> ends = parts.between(link, {start[part], from[part]}, window.again[link.to]))
        again.end = std::max(again.end, parts.rounds_of(part, ends->writer).end);
    }
    if (!again.empty()) again.end = cuts_->with_whole_tiles(part, again.end);
  }
  return window;
}

Cut Replay::replayed_after(const Cut& cut) const {
  const Parts& parts = cuts_->parts();
  if (cuts_->leader(cut) <= history_.leader) return cut;
  const Window rest = with_repeats(cut, parts.end());
  Cut replayed = parts.start();
  for (int part = 0; part < parts.size(); ++part) {
    if (rest.repeats(part)) replayed[part] = rest.again[part].end;
  }
  return replayed;
}

bool Replay::fits(const Window& window) const {
  const Parts& parts = cuts_->parts();
  Index rounds = 0;
  for (int part = 0; part < parts.size(); ++part) {
    if (!window.repeats(part)) continue;
    // A sum that has begun, or that has yet to end, would take the same terms twice.
    const auto adds_again = [&](const Link& link) {
      return link.partial &&
             ((link.to == part && parts.between(link, {0, window.again[link.from].begin}, window.again[part])) ||
              (link.from == part && parts.between(link, window.again[part], parts.rest(link.to, window.from))));
    };
    if (!window.fresh(part).empty() || std::ranges::any_of(parts.links(), adds_again)) return false;
    if (part == history_.leader) rounds = window.again[part].end - window.again[part].begin;
  }
  const Index replayed = replayed_after(window.from)[history_.leader];
  const auto alive = std::ranges::count_if(kept_, [&](const Cut& cut) { return cut[history_.leader] < replayed; });
  return kept_bytes_[std::max<std::ptrdiff_t>(alive, 1) - 1] + static_cast<double>(rounds) * budget_.round_bytes <=
         budget_.bytes;
}

std::optional<Window> Replay::window_from(const Cut& cut) const {
  const int leader = cuts_->leader(cut);
  if (leader < history_.leader) return std::nullopt;
  if (leader == history_.leader) {
    const auto next = std::ranges::find_if(kept_, [&](const Cut& each) { return each[leader] > cut[leader]; });
    return with_repeats(cut, *next);
  }
  if (with_repeats(cut, cuts_->after(cut, unbounded)).again.empty()) return std::nullopt;
  Index fitting = 1;
  for (Index too_many = cuts_->parts()[leader].length() - cut[leader] + 1; too_many - fitting > 1;) {
    const Index rounds = std::midpoint(fitting, too_many);
    (fits(with_repeats(cut, cuts_->after(cut, rounds))) ? fitting : too_many) = rounds;
  }
  return with_repeats(cut, cuts_->after(cut, fitting));
}

bool Replay::fits_from(Cut cut) const {
  // More windows than this would each make a stretch of the history for the sake of a few of its rounds.
  std::size_t windows_left = 4 * kept_.size() + cuts_->parts().size();
  while (cuts_->leader(cut) >= 0) {
    const std::optional<Window> window = window_from(cut);
    if (windows_left-- == 0 || (window && !window->again.empty() && !fits(*window))) return false;
    cut = window ? window->to : cuts_->after(cut, unbounded);
  }
  return true;
}

}  // namespace cnc
