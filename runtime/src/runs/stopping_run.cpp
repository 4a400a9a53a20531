#include "runs/stopping_run.hpp"

#include <algorithm>
#include <limits>

#include "execution/parsed.hpp"
#include "model/errors.hpp"
#include "mpi/check.hpp"

namespace cnc {
namespace {

constexpr Index never = std::numeric_limits<Index>::max();
constexpr double state_bytes_per_second = 3e9;  // A segment copies its state in, and out again.
constexpr double seconds_to_start = 5e-5;

void add_rank(const RankStatistics& part, RankStatistics& total) {
  for (const auto count : {&RankStatistics::steps, &RankStatistics::super_steps, &RankStatistics::coarse_steps,
                           &RankStatistics::messages_sent, &RankStatistics::values_sent}) {
    total.*count += part.*count;
  }
  total.peak_bytes = std::max(total.peak_bytes, part.peak_bytes);
}

Index bytes_of(const std::vector<HostArray>& arrays) {
  std::size_t bytes = 0;
  for (const HostArray& array : arrays) bytes += array.part_bytes();
  return static_cast<Index>(bytes);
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
                         const Communicator* world)
    : code_(*program.segment),
      callers_(signature),
      signature_(parsed_signature(code_.signature)),
      size_(signature.stop.value().size),
      sizes_(std::move(sizes)),
      tuning_(std::move(tuning)),
      world_(world),
      pace_(signature.stop.value(), sizes_) {}

double StoppingRun::now() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::unique_ptr<SingleRun> StoppingRun::prepare(Index begin, Index end, bool is_final) {
  std::unique_ptr<SingleRun> segment;
  together(world_, [&] {
    const auto make = [&] {
      segment = std::make_unique<SingleRun>(code_, signature_, segment_sizes(sizes_, size_, begin, end, is_final),
                                            tuning_, world_);
    };
    make();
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

StoppingRun::Result StoppingRun::run_segment(SingleRun& segment, const Arguments& arguments,
                                             const RunControl& control) {
  const bool is_final = &segment == last_.get();
  const std::size_t own_inputs = callers_.inputs.size();
  std::vector<const void*> inputs(arguments.inputs, arguments.inputs + own_inputs);
  std::vector<void*> outputs(signature_.outputs.size());
  std::vector<HostArray> arrivals;
  Result result;
  together(world_, [&] {
    for (std::size_t kept = 1; kept < state_.size(); ++kept) {
      const HostArray& array = state_[kept];
      if (world_ != nullptr)
        arrivals.emplace_back(array.type(), array.shape(), segment.needed(static_cast<int>(inputs.size())));
      inputs.push_back((world_ == nullptr ? array : arrivals.back()).data());
    }
    for (std::size_t output = callers_.outputs.size(); output < outputs.size() && !is_final; ++output) {
      const Signature::Array& array = signature_.outputs[output];
      result.arrays.push_back(spare_.take(code_.item_types[array.item], shape(array, segment.sizes()),
                                          segment.stored(static_cast<int>(output))));
      outputs[output] = result.arrays.back().data();
    }
  });
  spare_.replace({});
  for (std::size_t array = 0; array < arrivals.size(); ++array) pass_on(state_[array + 1], arrivals[array], *world_);
  inputs.resize(signature_.inputs.size());
  if (is_final) std::copy_n(arguments.outputs, callers_.outputs.size(), outputs.begin());

  const SpareSlabs::Offer offer(slabs_);
  RunControl quiet = control;
  quiet.progress = nullptr;  // The share of a segment says nothing about the run.
  result.outcome = segment.run({nullptr, arguments.values, inputs.data(), outputs.data()}, quiet);
  std::vector<RankStatistics>& ranks = result.outcome.statistics.ranks;
  if (ranks.size() == 1) ranks[0].peak_bytes += bytes_of(state_) + bytes_of(result.arrays);
  return result;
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

void StoppingRun::count(Outcome outcome, double started) {
  Statistics& part = outcome.statistics;
  Statistics& total = total_.statistics;
  total_.unstopped += outcome.unstopped;
  total.ranks.resize(part.ranks.size());
  Index steps = 0;
  for (std::size_t rank = 0; rank < part.ranks.size(); ++rank) {
    add_rank(part.ranks[rank], total.ranks[rank]);
    steps += part.ranks[rank].steps;
  }
  if (steps > most_steps_) total.stages = std::move(part.stages);
  most_steps_ = std::max(most_steps_, steps);
  for (TraceEvent& event : part.trace) {
    event.start += started;
    event.end += started;
    total.trace.push_back(std::move(event));
  }
  std::ranges::move(part.messages, std::back_inserter(total.messages));
}

// Where the bits of a test depend on its segment, the clock must not choose the segments.
void StoppingRun::pace_after(Index rounds, double started, double prepared, const Result& result) {
  Index next = begin_ + rounds;
  if (!sums_vary_ && code_.run_untiled == nullptr) {
    const auto bytes = static_cast<double>(bytes_of(result.arrays));
    next = StopPace::rounds_after(rounds, now() - started,
                                  prepared - started + seconds_to_start + bytes / state_bytes_per_second, now());
  }
  if (world_ != nullptr) check_mpi(MPI_Bcast(&next, 1, MPI_INT64_T, 0, world_->handle()));
  pace_.set_rounds(next);
}

void StoppingRun::search(const Arguments& arguments, const RunControl& control) {
  start_ = std::chrono::steady_clock::now();
  std::optional<Index> end;
  for (std::optional<Index> first = pace_.first_test(0); first && !end;
       first = end ? first : pace_.first_test(begin_)) {
    const Index last = pace_.last_test(begin_, *first);
    const double started = now();
    const std::unique_ptr<SingleRun> segment = prepare(begin_, last, /*is_final=*/false);
    const double prepared = now();
    Result result;
    try {
      result = run_segment(*segment, arguments, control);
    } catch (const RunError&) {
      if (last == *first) throw;
      pace_.fail_at(last);
      continue;
    }
    end = first_true(*segment, result.arrays[0]);
    if (end && *end < last) break;  // It ran ahead, so all that it made is dropped.
    note_sum_orders(*segment);
    pace_after(last + 1 - begin_, started, prepared, result);
    count(std::move(result.outcome), prepared);
    spare_.replace(std::exchange(state_, std::move(result.arrays)));
    begin_ = last + 1;
    if (control.progress) control.progress(static_cast<double>(begin_) / (static_cast<double>(pace_.limit()) + 2));
  }
  spare_.replace({});
  stopped_ = end.has_value();
  prepare_last(end.value_or(pace_.limit()));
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
  state_.clear();
  total_ = {};
  most_steps_ = -1;
}

Outcome StoppingRun::finish(const Arguments& arguments, const RunControl& control) {
  const double started = now();
  count(run_segment(*last_, arguments, control).outcome, started);
  for (RankStatistics& rank : total_.statistics.ranks) rank.seconds = now();
  return std::move(total_);
}

}  // namespace cnc
