// Runs a graph with a `stop` as a row of segments, each of which takes up the state that the one before left.
// compiler/poly/segments.hpp describes the program of a segment.
#pragma once

#include <chrono>
#include <memory>

#include "runs/kept_arrays.hpp"
#include "runs/pace.hpp"
#include "runs/single_run.hpp"
#include "storage/spare_slabs.hpp"

namespace cnc {

class StoppingRun {
 public:
  // `sizes` has the limit. The signature is the caller's, and must outlive this.
  StoppingRun(const Program& program, const Signature& signature, std::vector<Index> sizes, Tuning tuning,
              const Communicator* world);

  // Collective. Finds the size at which the run ends. Every rank needs the whole of each input.
  void search(const Arguments& arguments, const RunControl& control);

  // These come after `search`.
  [[nodiscard]] const std::vector<Index>& sizes() const { return sizes_; }
  [[nodiscard]] bool stopped() const { return stopped_; }
  [[nodiscard]] std::vector<ElementRun> stored(int output) const { return last_->stored(output); }
  Outcome finish(const Arguments& arguments, const RunControl& control);

 private:
  struct Result {
    Outcome outcome;
    std::vector<HostArray> arrays;  // The verdicts, and then the state.
  };

  // Collective, as are the next four.
  std::unique_ptr<SingleRun> prepare(Index begin, Index end, bool is_final);
  Result run_segment(SingleRun& segment, const Arguments& arguments, const RunControl& control);
  [[nodiscard]] std::optional<Index> first_true(const SingleRun& segment, const HostArray& verdicts) const;
  void prepare_last(Index end);
  void pace_after(Index rounds, double started, double prepared, const Result& result);

  void note_sum_orders(const SingleRun& segment);
  void count(Outcome outcome, double started);
  [[nodiscard]] double now() const;

  const Program& code_;  // Of a segment.
  const Signature& callers_;
  const Signature& signature_;  // Of a segment.
  int size_;
  std::vector<Index> sizes_;
  Tuning tuning_;
  const Communicator* world_;
  StopPace pace_;
  std::chrono::steady_clock::time_point start_;

  Index begin_ = 0;               // The first value of the size that no kept segment has reached.
  std::vector<HostArray> state_;  // The arrays of the last kept segment.
  SpareArrays spare_;
  SpareSlabs slabs_;
  Execution::SumOrders sum_orders_;
  bool sums_vary_ = false;  // Segments group a sum's terms differently, so their bits are not those of one whole run.
  Outcome total_;
  Index most_steps_ = -1;  // Of one segment.
  bool stopped_ = false;
  std::unique_ptr<SingleRun> last_;
};

// The sizes of a segment's program.
std::vector<Index> segment_sizes(std::vector<Index> sizes, int size, Index begin, Index end, bool is_final);

// The options that its segments run with, given how one of them would add up its sums with those of the caller.
Tuning segment_tuning(const Program& segment, Tuning tuning, const Execution::SumOrders& orders);

}  // namespace cnc
