#include "runs/piecewise_run.hpp"

#include <algorithm>

#include "mpi/pass_along.hpp"

namespace cnc {
namespace {

constexpr double kept_bytes_per_second = 3e9;  // A piece copies what is kept in, and out again.
constexpr double seconds_to_start = 5e-5;

void add_rank(const RankStatistics& part, RankStatistics& total) {
  for (const auto count : {&RankStatistics::steps, &RankStatistics::super_steps, &RankStatistics::coarse_steps,
                           &RankStatistics::messages_sent, &RankStatistics::values_sent, &RankStatistics::gpu_steps,
                           &RankStatistics::bytes_to_device, &RankStatistics::bytes_from_device}) {
    total.*count += part.*count;
  }
  total.peak_bytes = std::max(total.peak_bytes, part.peak_bytes);
}

std::optional<Box> box_of(const Signature::Array& array, std::span<const Index> sizes) {
  Box box = uniform_box(static_cast<int>(array.keys.size()), 0, 0);
  for (int index = 0; index < box.rank; ++index) {
    box.lo[index] = evaluate(array.keys[index].first, sizes);
    box.hi[index] = evaluate(array.keys[index].last.value_or(array.keys[index].first), sizes);
    if (box.hi[index] < box.lo[index]) return std::nullopt;
  }
  return box;
}

std::vector<StridedBox> clipped(std::vector<StridedBox> boxes, const Box& limit) {
  std::vector<StridedBox> inside;
  for (StridedBox& cells : boxes) {
    if (intersect(cells, limit)) inside.push_back(cells);
  }
  return inside;
}

}  // namespace

PiecewiseRun::Working::Working(PiecewiseRun& run) : run_(run) { run.resumed_at_ = std::chrono::steady_clock::now(); }

PiecewiseRun::Working::~Working() { run_.earlier_seconds_ = run_.now(); }

PiecewiseRun::PiecewiseRun(const Program& program, const Signature& signature, std::vector<Index> sizes,
                           const Communicator* world, const Wishes& wishes, std::size_t own_outputs)
    : callers_(signature),
      world_(world),
      sizes_(std::move(sizes)),
      total_{.unstopped = wishes.resumed == nullptr ? 0 : wishes.resumed->unstopped},
      item_types_(program.item_types),
      longest_piece_(wishes.longest_piece),
      test_rounds_(wishes.test_rounds),
      own_outputs_(own_outputs),
      made_(signature.outputs.size()),
      collected_(signature.outputs.size()) {
  forget_times();
}

double PiecewiseRun::now() const {
  return earlier_seconds_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - resumed_at_).count();
}

Index PiecewiseRun::agreed(Index number) const {
  if (world_ != nullptr) check_mpi(MPI_Bcast(&number, 1, MPI_INT64_T, 0, world_->handle()));
  return number;
}

double PiecewiseRun::most_given_bytes() const { return (16 << 20) * (world_ == nullptr ? 1.0 : world_->size()); }

PiecewiseRun::Piece PiecewiseRun::run_piece(SingleRun& run, const Arguments& arguments, const RunControl& control,
                                            double started) {
  const Signature& signature = run.signature();
  const bool is_last = &run == last_.get();
  std::vector<const void*> inputs(arguments.inputs, arguments.inputs + callers_.inputs.size());
  std::vector<void*> outputs(signature.outputs.size());
  std::vector<KeptBlock> arrivals;
  Piece piece{.arrays = std::vector<std::optional<HostArray>>(own_outputs_), .started = started};
  for (std::optional<HostArray>& array : made_) array.reset();
  together(world_, [&] {
    while (inputs.size() < signature.inputs.size()) {
      const auto input = static_cast<int>(inputs.size());
      const Signature::Array& array = signature.inputs[input];
      const std::optional<Box> box = box_of(array, run.sizes());
      inputs.push_back(box && world_ == nullptr ? kept_.lend(array.item_name, *box) : nullptr);
      if (!box || inputs.back() != nullptr) continue;
      arrivals.push_back(kept_.make_block(array.item_name, item_types_[array.item].size, *box,
                                          clipped(run.execution().needed_indices(input), *box)));
      inputs.back() = arrivals.back().array.data();
    }
    for (int output = 0; output < std::ssize(outputs) && !is_last; ++output) {
      const Signature::Array& array = signature.outputs[output];
      if (output < std::ssize(piece.arrays)) {
        if (output < std::ssize(callers_.outputs) && !gives_early(output)) continue;
        outputs[output] =
            piece.arrays[output].emplace(item_types_[array.item], shape(array, run.sizes()), run.stored(output)).data();
      } else if (const std::optional<Box> box = box_of(array, run.sizes())) {
        piece.blocks.push_back(kept_.make_block(array.item_name, item_types_[array.item].size, *box,
                                                run.execution().stored_indices(output)));
        outputs[output] = piece.blocks.back().array.data();
      }
    }
  });
  kept_.free_spares();
  for (const KeptBlock& block : arrivals) kept_.fill(block, world_);
  if (is_last) std::copy_n(arguments.outputs, callers_.outputs.size(), outputs.begin());

  std::size_t bytes = 0;
  for (const KeptBlock& block : piece.blocks) bytes += block.array.part_bytes();
  piece.fixed_seconds = now() - started + seconds_to_start + static_cast<double>(bytes) / kept_bytes_per_second;
  const SpareSlabs::Offer offer(slabs_);
  RunControl quiet = control;
  quiet.progress = nullptr;  // The share of a piece says nothing about the run.
  const double prepared = now();
  piece.outcome = run.run({nullptr, arguments.values, inputs.data(), outputs.data()}, quiet);
  for (TraceEvent& event : piece.outcome.statistics.trace) {
    event.start += prepared;
    event.end += prepared;
  }
  for (KeptBlock& block : arrivals) {
    bytes += block.array.part_bytes();
    kept_.recycle(std::move(block));
  }
  std::vector<RankStatistics>& ranks = piece.outcome.statistics.ranks;
  if (ranks.size() == 1) ranks[0].peak_bytes += static_cast<Index>(bytes + kept_.bytes());
  return piece;
}

void PiecewiseRun::accept(Piece piece, const std::vector<Need>& needs) {
  count(std::move(piece.outcome));
  kept_.keep_only(needs);
  for (KeptBlock& block : piece.blocks) kept_.add(std::move(block));
  std::move(piece.arrays.begin(), piece.arrays.begin() + std::ssize(made_), made_.begin());
}

void PiecewiseRun::count(Outcome outcome) {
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
  std::ranges::move(part.trace, std::back_inserter(total.trace));
  std::ranges::move(part.messages, std::back_inserter(total.messages));
}

void PiecewiseRun::forget_times() { timely_rounds_ = longest_piece_ ? test_rounds_.value_or(1) : unbounded; }

// Pauses should take a thirtieth of the time, but a batch system waits only so long for a run to save itself.
void PiecewiseRun::time_rounds(Index rounds, const Piece& piece) {
  if (!longest_piece_ || test_rounds_) return;
  constexpr double most_growth = 16;  // A short piece says little about the time of one round.
  const double wanted = std::min(std::clamp(30 * piece.fixed_seconds, 0.25, 10.0), *longest_piece_);
  const double seconds = now() - piece.started;
  const double working = std::max({seconds - piece.fixed_seconds, seconds / most_growth, 1e-9});
  const double growth = std::min(wanted / working, most_growth);
  timely_rounds_ = agreed(static_cast<Index>(std::clamp(growth * static_cast<double>(rounds), 1.0, 1e15)));
}

void PiecewiseRun::collect(int output) {
  const std::optional<HostArray>& array = made_[output];
  if (!array) return;
  Collected& all = collected_[output];
  for (const ElementRun run : array->part()) {
    const std::span<const std::byte> bytes = array->bytes(run);
    all.runs.push_back(run);
    all.bytes.insert(all.bytes.end(), bytes.begin(), bytes.end());
  }
}

void PiecewiseRun::begin_again() {
  kept_.keep_only({});
  std::ranges::fill(collected_, Collected{});
  total_ = {};
  most_steps_ = -1;
}

std::vector<ElementRun> PiecewiseRun::stored(int output) const {
  std::vector<ElementRun> runs = stored_last(output);
  runs.insert(runs.end(), collected_[output].runs.begin(), collected_[output].runs.end());
  merge_runs(runs);
  return runs;
}

Outcome PiecewiseRun::finish(const Arguments& arguments, const RunControl& control) {
  const Working working(*this);
  for (std::size_t output = 0; output < collected_.size(); ++output) {
    Collected all = std::move(collected_[output]);
    const std::size_t size = item_types_[callers_.outputs[output].item].size;
    walk_message(all.runs, size, all.bytes, [&](ElementRun run, const std::byte* bytes) {
      std::copy_n(bytes, run.count * size, static_cast<std::byte*>(arguments.outputs[output]) + run.first * size);
    });
  }
  count(run_piece(*last_, arguments, control, now()).outcome);
  for (RankStatistics& rank : total_.statistics.ranks) rank.seconds = now();
  return std::move(total_);
}

}  // namespace cnc
