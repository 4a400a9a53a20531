#include "runs/windowed_run.hpp"

#include <fmt/core.h>

#include <numeric>

#include "cuts/roles.hpp"
#include "cuts/window_plan.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

// Smaller outputs are kept until the end, and so are those in proportion to the inputs.
constexpr double least_streamed_bytes = 64 << 20;

double leaving_bytes(const Program& program, const Signature& signature, std::span<const Index> sizes,
                     const Wishes& wishes) {
  double inputs = 0;
  double outputs = 0;
  for (const Signature::Array& input : signature.inputs) inputs += bytes_of(input, sizes, program.item_types);
  for (std::size_t output = 0; output < wishes.leaves_memory.size(); ++output)
    outputs += wishes.leaves_memory[output] ? bytes_of(signature.outputs[output], sizes, program.item_types) : 0;
  return outputs > std::max(least_streamed_bytes, 2 * inputs) ? outputs : 0;
}

double sum_of(const std::vector<double>& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }

}  // namespace

bool WindowedRun::may_be_needed(const Program& program, const Signature& signature, std::span<const Index> sizes,
                                const Wishes& wishes) {
  return program.run_untiled == nullptr &&
         (wishes.longest_piece || wishes.memory || leaving_bytes(program, signature, sizes, wishes) > 0);
}

WindowedRun::WindowedRun(const Program& program, const Signature& signature, const std::vector<Index>& sizes,
                         const Tuning& tuning, const Communicator* world, Offload* offload, const Wishes& wishes)
    : PiecewiseRun(program, signature, sizes, world, wishes, signature.outputs.size()) {
  const Bookmark* const resumed = wishes.resumed;
  const bool is_free = resumed == nullptr || (!resumed->keeps_tiles && !resumed->replayed);
  if (!(is_free && prepare(program, tuning, offload, resumed)) &&
      !(resumed != nullptr && prepare_as_saved(program, tuning, offload, *resumed))) {
    throw RunError("the checkpoint was cut where this program cannot pause");
  }
  if (wishes.must_pause && obstacle()) throw RunError("this run cannot have checkpoints: " + *obstacle());
  const int ranks = world == nullptr ? 1 : world->size();
  memory_ =
      plan_memory(program, *whole_, *cuts_, wishes, ranks, ranks == 1 && offload == nullptr && !tuning_.align_tiles);

  const double leaving = leaving_bytes(program, signature, sizes, wishes);
  is_needed_ = !obstacle() && (wishes.longest_piece || memory_.needs_windows || (leaving > 0 && grows_by(leaving / 8)));
}

bool WindowedRun::prepare(const Program& program, const Tuning& tuning, Offload* offload, const Bookmark* resumed) {
  tuning_ = tuning;
  cuts_.reset();
  whole_ = std::make_unique<SingleRun>(program, callers_, sizes_, tuning, world_, offload);
  const Execution& whole = whole_->execution();
  cuts_.emplace(whole.graph(), whole.rounding_items());
  tuning_.plan = whole.graph().problem().plan.plain ? PlanKind::plain : PlanKind::tiled;
  const std::optional<Cut> cut = resumed == nullptr ? cuts_->parts().start() : cut_with(*cuts_, resumed->progress);
  if (!cut) return false;
  cut_ = *cut;
  return resumed == nullptr || (!obstacle() && live_items() == resumed->items);
}

bool WindowedRun::prepare_as_saved(const Program& program, const Tuning& tuning, Offload* offload,
                                   const Bookmark& resumed) {
  Tuning saved = resumed_tuning(resumed, tuning);
  try {
    return prepare(program, saved, offload, &resumed);
  } catch (const UsageError&) {  // The options may be meant for the other plan, whose axes differ.
    saved.tiles.clear();
    saved.places.clear();
    saved.grid.clear();
    return prepare(program, saved, offload, &resumed);
  }
}

// Whether the first half of some loop gives the caller so many bytes.
bool WindowedRun::grows_by(double bytes) const {
  const Parts& parts = cuts_->parts();
  for (int leader = 0; leader < parts.size(); ++leader) {
    if (parts[leader].role == Part::Role::leader &&
        sum_of(bytes_given(parts, {parts.start(), halfway(parts, leader)})) >= bytes)
      return true;
  }
  return false;
}

std::unique_ptr<SingleRun> WindowedRun::take_whole_if_enough() { return is_needed_ ? nullptr : std::move(whole_); }

const History& WindowedRun::history() const {
  static const History none;
  return memory_.replay ? memory_.replay->history() : none;
}

std::vector<std::string> WindowedRun::live_items() const {
  const Parts& parts = cuts_->parts();
  std::set<std::string> names;
  for (const Link& link : parts.links()) {
    if (parts.crosses(link, cut_)) names.insert(parts.problem().plan.items[link.item].name);
  }
  return {names.begin(), names.end()};
}

Bookmark WindowedRun::bookmark() const {
  const Parts& parts = cuts_->parts();
  Bookmark bookmark{.next_round = next_round_text(*cuts_, cut_),
                    .progress = progress_at(parts, cut_),
                    .items = live_items(),
                    .unstopped = total_.unstopped,
                    .tuning = {.plan = tuning_.plan, .align_tiles = tuning_.align_tiles}};
  bookmark.tuning.kept_tiles = whole_->execution().telling_tiles();
  bookmark.keeps_tiles = !bookmark.tuning.kept_tiles.empty();
  if (!memory_.replay) return bookmark;
  Bookmark::Replayed& replayed = bookmark.replayed.emplace(Bookmark::Replayed{memory_.bytes});
  for (const int item : history().items) replayed.items.push_back(parts.problem().plan.items[item].name);
  for (const Cut& cut : memory_.replay->kept()) replayed.cuts.push_back(progress_at(parts, cut));
  return bookmark;
}

std::unique_ptr<SingleRun> WindowedRun::run_of(const Window& window) const {
  return std::make_unique<SingleRun>(*whole_, plan_window(*cuts_, callers_, window, history()), memory_.in_phases);
}

double WindowedRun::bytes_taken(const Window& window, const SingleRun& run) const {
  return sum_of(bytes_given(cuts_->parts(), window)) +
         (run.execution().in_phases() ? run.execution().array_bytes() : 0);
}

// A window should take little more memory than its shortest alternative.
std::unique_ptr<SingleRun> WindowedRun::next_window(Window& window) {
  if (std::optional<Window> planned = memory_.replay ? memory_.replay->window_from(cut_) : std::nullopt) {
    window = std::move(*planned);
    return run_of(window);
  }
  const int leader = cuts_->leader(cut_);
  if (leader < 0) {
    window = {cut_, cuts_->parts().end()};
    return run_of(window);
  }
  const double kept =
      total_bytes(bytes_left(cuts_->parts(), {cut_, cuts_->after(cut_, 1)}, [](const Link&) { return true; }));
  std::optional<double> allowed;
  Index rounds = std::min({timely_rounds(), small_rounds_, cuts_->parts()[leader].length() - cut_[leader]});
  while (true) {
    window = {cut_, cuts_->after(cut_, rounds)};
    std::unique_ptr<SingleRun> run = run_of(window);
    const double bytes = bytes_taken(window, *run);
    if (rounds == 1 || bytes <= most_given_bytes()) return run;
    if (!allowed) {
      const Window shortest{cut_, cuts_->after(cut_, 1)};
      allowed = most_given_bytes() + 2 * (bytes_taken(shortest, *run_of(shortest)) + 2 * kept);
    }
    if (bytes <= *allowed) return run;
    small_rounds_ = rounds =
        std::max<Index>(1, static_cast<Index>(static_cast<double>(rounds) * 0.9 * *allowed / bytes));
  }
}

bool WindowedRun::advance(const Arguments& arguments, const RunControl& control) {
  if (last_) return false;
  const Working working(*this);
  const Parts& parts = cuts_->parts();
  const double started = now();
  Window window;
  std::unique_ptr<SingleRun> run;
  together(world_, [&] { run = next_window(window); });
  if (window.to == parts.end()) {
    last_ = std::move(run);
    return false;
  }

  Piece piece = run_piece(*run, arguments, control, started);
  const int leader = cuts_->leader(cut_);
  time_rounds(window.to[leader] - cut_[leader], piece);
  cut_ = window.to;
  if (cuts_->leader(cut_) != leader) {
    small_rounds_ = unbounded;
    forget_times();
  }
  accept(std::move(piece),
         needs_at(parts, cut_, history(), memory_.replay ? memory_.replay->replayed_after(cut_) : parts.start()));
  if (control.progress) control.progress(share_done(parts, cut_));
  return true;
}

}  // namespace cnc
