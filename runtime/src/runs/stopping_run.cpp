#include "runs/stopping_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "execution/parsed.hpp"
#include "gpu/stage_cost.hpp"
#include "model/errors.hpp"
#include "mpi/check.hpp"

namespace cnc {
namespace {

constexpr Index never = std::numeric_limits<Index>::max();

// A segment brings its inputs and its state to the GPU anew, and takes the state back.
double seconds_on_bus(const Statistics& statistics) {
  Index bytes = 0;
  for (const RankStatistics& rank : statistics.ranks)
    bytes = std::max(bytes, rank.bytes_to_device + rank.bytes_from_device);
  return static_cast<double>(bytes) * gpu::per_bus_byte;
}

}  // namespace

std::vector<Index> segment_sizes(std::vector<Index> sizes, int size, Index begin, Index end, bool is_final) {
  sizes[size] = end;
  sizes.insert(sizes.end(), {begin, is_final ? 1 : 0});
  return sizes;
}

// The plain plan adds up each round in the same way, wherever its segment begins and ends.
Tuning segment_tuning(const Program& segment, Tuning tuning, const Execution::SumOrders& orders) {
  const bool is_free = !tuning.plan && !tuning.volume && tuning.tiles.empty() && !tuning.align_tiles;
  if (is_free && !orders.empty() && segment.second_plan != nullptr) tuning.plan = PlanKind::plain;
  return tuning;
}

StoppingRun::StoppingRun(const Program& program, const Signature& signature, std::vector<Index> sizes, Tuning tuning,
                         const Communicator* world, Offload* offload, const Wishes& wishes)
    : PiecewiseRun(program, signature, std::move(sizes), world, wishes, signature.outputs.size() + 1),
      code_(*program.segment),
      signature_(parsed_signature(code_.signature)),
      size_(signature.stop.value().size),
      tuning_(std::move(tuning)),
      offload_(offload),
      pace_(signature, sizes_) {
  if (wishes.memory) throw UsageError("--memory does not apply to a graph with a `stop`");
  if (wishes.resumed == nullptr) return;
  const Bookmark::Segments& done = wishes.resumed->segments.value();
  if (wishes.resumed->keeps_tiles) tuning_ = resumed_tuning(*wishes.resumed, tuning_);
  begin_ = done.next;
  held_ = done.held;
  pace_.set_rounds(done.rounds);
  sum_orders_ = done.sum_orders;
  sums_vary_ = done.sums_vary;
}

Bookmark StoppingRun::bookmark() const {
  return {.next_round = fmt::format("{} = {}", callers_.size_name(size_), begin_),
          .segments = Bookmark::Segments{begin_, held_, pace_.rounds(), sum_orders_, sums_vary_},
          .unstopped = total_.unstopped,
          .tuning = tuning_,
          .keeps_tiles = !sum_orders_.empty()};
}

std::unique_ptr<SingleRun> StoppingRun::prepare(Index begin, Index end, bool is_final) {
  std::unique_ptr<SingleRun> segment;
  together(world_, [&] {
    const auto make = [&] {
      segment = std::make_unique<SingleRun>(code_, signature_, segment_sizes(sizes_, size_, begin, end, is_final),
                                            tuning_, world_, offload_);
    };
    make();
    if (offload_ != nullptr) return;  // It has only the tiled plan.
    const std::optional<PlanKind> plan = tuning_.plan;
    tuning_ = segment_tuning(code_, tuning_, segment->sum_orders());
    if (tuning_.plan != plan) make();
  });
  return segment;
}

void StoppingRun::note_sum_orders(const SingleRun& segment) {
  for (const auto& [stage, order] : segment.sum_orders())
    sums_vary_ = sum_orders_.emplace(stage, order).first->second != order || sums_vary_;
}

std::optional<Index> StoppingRun::first_true(const SingleRun& segment, const HostArray& verdicts) const {
  const Index first_value = evaluate(signature_.outputs[callers_.outputs.size()].keys[0].first, segment.sizes());
  Index found = never;
  for (const ElementRun run : verdicts.part()) {
    const std::span<std::byte> flags = verdicts.bytes(run);
    const auto flag = std::ranges::find(flags, std::byte{1});
    if (flag != flags.end()) found = std::min(found, first_value + run.first + (flag - flags.begin()));
  }
  if (world_ != nullptr) check_mpi(MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT64_T, MPI_MIN, world_->handle()));
  return found == never ? std::nullopt : std::optional(found);
}

// Where the bits of a test depend on its segment, the clock must not choose the segments.
void StoppingRun::pace_after(Index rounds, const Piece& piece) {
  const bool by_clock = !sums_vary_ && code_.run_untiled == nullptr;
  pace_.set_rounds(agreed(by_clock ? StopPace::rounds_after(rounds, now() - piece.started, piece.fixed_seconds, now())
                                   : begin_ + rounds));
  time_rounds(rounds, piece);
}

double StoppingRun::early_bytes(Index value) const {
  std::vector<Index> sizes = sizes_;
  sizes[size_] = value;
  double bytes = 0;
  for (int output = 0; output < std::ssize(callers_.outputs); ++output)
    bytes += gives_early(output) ? bytes_of(callers_.outputs[output], sizes, code_.item_types) : 0;
  return bytes;
}

Index StoppingRun::reach() const {
  const Index most = std::min(sums_vary_ ? unbounded : timely_rounds() - 1, pace_.limit() - begin_);
  const double allowed = early_bytes(begin_) + most_given_bytes();
  Index beyond = 0;
  while (beyond < most && early_bytes(begin_ + std::min(most, 2 * beyond + 1)) <= allowed)
    beyond = std::min(most, 2 * beyond + 1);
  return begin_ + beyond;
}

bool StoppingRun::run_segment(const Arguments& arguments, const RunControl& control) {
  while (!held_ && begin_ <= pace_.limit()) {
    const std::optional<Index> first = pace_.first_test(begin_);
    const std::optional<Index> last = pace_.segment_end(begin_, first, reach());
    if (!last) break;
    const double started = now();
    const std::unique_ptr<SingleRun> segment = prepare(begin_, *last, /*is_final=*/false);
    Piece piece;
    try {
      piece = run_piece(*segment, arguments, control, started);
    } catch (const RunError&) {
      if (*last <= first.value_or(*last)) throw;
      pace_.fail_at(*last);
      continue;
    }
    held_ = first_true(*segment, piece.arrays.back().value());
    if (held_ && *held_ < *last) break;  // It ran ahead, so all that it made is dropped.
    note_sum_orders(*segment);
    piece.fixed_seconds += seconds_on_bus(piece.outcome.statistics);
    pace_after(*last + 1 - begin_, piece);
    accept(std::move(piece), {});
    sizes_[size_] = *last;
    begin_ = *last + 1;
    if (control.progress) control.progress(static_cast<double>(begin_) / (static_cast<double>(pace_.limit()) + 2));
    return true;
  }
  return false;
}

bool StoppingRun::advance(const Arguments& arguments, const RunControl& control) {
  if (last_) return false;
  const Working working(*this);
  if (run_segment(arguments, control)) return true;
  prepare_last(held_.value_or(pace_.limit()));
  return false;
}

void StoppingRun::prepare_last(Index end) {
  sizes_[size_] = end;
  last_ = prepare(begin_, end, /*is_final=*/true);
  note_sum_orders(*last_);
  const bool has_state = code_.run_untiled == nullptr;
  if (begin_ == 0 || (sum_orders_.empty() && has_state)) return;

  std::unique_ptr<SingleRun> whole = prepare(0, end, /*is_final=*/true);
  if (has_state && !sums_vary_ && whole->sum_orders() == sum_orders_) return;
  last_ = std::move(whole);
  begin_again();
}

}  // namespace cnc
