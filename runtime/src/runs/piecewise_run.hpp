// A run as a row of pieces, between which its caller may look at what has been made, or save it and leave.
#pragma once

#include <chrono>
#include <memory>

#include "runs/bookmark.hpp"
#include "runs/kept_values.hpp"
#include "runs/single_run.hpp"
#include "storage/spare_slabs.hpp"

namespace cnc {

// What the caller of a long run asks of it.
struct Wishes {
  std::optional<double> longest_piece;  // In seconds. With it, pieces are also as short as they can cheaply be.
  std::optional<Index> test_rounds;     // If set, such pieces have so many rounds, whatever the clock says.
  bool must_pause = false;
  std::vector<bool> leaves_memory;  // For each output: the caller does not keep its cells.
  std::optional<double> memory;     // For a rank.
  const Bookmark* resumed = nullptr;
};

class PiecewiseRun {
 public:
  virtual ~PiecewiseRun() = default;

  // Collective. Runs the next piece, unless only the last is left. Every rank needs the whole of each input.
  virtual bool advance(const Arguments& arguments, const RunControl& control) = 0;

  // Those at which the latest piece ran or, once `advance` has returned false, those of the whole run.
  [[nodiscard]] const std::vector<Index>& sizes() const { return sizes_; }

  // Whether pieces before the last may give cells of the output.
  [[nodiscard]] virtual bool gives_early(int output) const = 0;

  // The cells that the latest piece gave to the output, if it may give any. They go to the final array only if
  // collected.
  [[nodiscard]] const std::optional<HostArray>& made(int output) const { return made_[output]; }
  void collect(int output);

  [[nodiscard]] virtual Bookmark bookmark() const = 0;
  [[nodiscard]] KeptValues& kept() { return kept_; }

  // These come after the last `advance`.
  [[nodiscard]] virtual bool stopped() const { return false; }
  [[nodiscard]] std::vector<ElementRun> stored_last(int output) const { return last_->stored(output); }
  [[nodiscard]] std::vector<ElementRun> stored(int output) const;  // With those that were collected.
  Outcome finish(const Arguments& arguments, const RunControl& control);

 protected:
  struct Piece {
    Outcome outcome;
    std::vector<std::optional<HostArray>> arrays;  // For each output before the first that is kept.
    std::vector<KeptBlock> blocks;
    double started = 0;
    double fixed_seconds = 0;  // About what it would have cost with no steps at all.
  };

  // Counts the time until it ends as the run's.
  class Working {
   public:
    explicit Working(PiecewiseRun& run);
    ~Working();
    Working(const Working&) = delete;
    Working& operator=(const Working&) = delete;

   private:
    PiecewiseRun& run_;
  };

  // The signature is the caller's, and must outlive this. Pieces have `own_outputs` before those that they keep.
  PiecewiseRun(const Program& program, const Signature& signature, std::vector<Index> sizes, const Communicator* world,
               const Wishes& wishes, std::size_t own_outputs);

  // Collective. Nothing comes of the piece unless it is accepted.
  Piece run_piece(SingleRun& run, const Arguments& arguments, const RunControl& control, double started);
  void accept(Piece piece, const std::vector<Need>& needs);

  // Forgets all earlier pieces, since the last one will do their work again.
  void begin_again();

  // How many rounds the next piece may have if it is to end in good time. Each loop starts anew, with few.
  [[nodiscard]] Index timely_rounds() const { return timely_rounds_; }
  void time_rounds(Index rounds, const Piece& piece);  // Collective.
  void forget_times();
  [[nodiscard]] double now() const;
  [[nodiscard]] Index agreed(Index number) const;  // Collective. That of rank 0.

  // A piece gives the caller about so many bytes at most, on all ranks.
  [[nodiscard]] double most_given_bytes() const;

  const Signature& callers_;
  const Communicator* world_;
  std::vector<Index> sizes_;
  Outcome total_;
  std::unique_ptr<SingleRun> last_;

 private:
  // Cells of an output, next to each other.
  struct Collected {
    std::vector<ElementRun> runs;
    std::vector<std::byte> bytes;
  };

  void count(Outcome outcome);

  std::span<const ElementType> item_types_;
  std::optional<double> longest_piece_;
  std::optional<Index> test_rounds_;
  Index timely_rounds_ = unbounded;
  std::size_t own_outputs_;
  KeptValues kept_;
  SpareSlabs slabs_;
  std::vector<std::optional<HostArray>> made_;
  std::vector<Collected> collected_;
  Index most_steps_ = -1;  // Of one piece.
  double earlier_seconds_ = 0;
  std::chrono::steady_clock::time_point resumed_at_;
};

}  // namespace cnc
