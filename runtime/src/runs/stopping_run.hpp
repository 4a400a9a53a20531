// Runs a graph with a `stop` as a row of segments, each of which takes up the state that the one before left.
// compiler/poly/segments.hpp describes the program of a segment.
#pragma once

#include "runs/pace.hpp"
#include "runs/piecewise_run.hpp"

namespace cnc {

class StoppingRun final : public PiecewiseRun {
 public:
  // `sizes` has the limit. The signature is the caller's, and must outlive this.
  StoppingRun(const Program& program, const Signature& signature, std::vector<Index> sizes, Tuning tuning,
              const Communicator* world, Offload* offload, const Wishes& wishes);

  bool advance(const Arguments& arguments, const RunControl& control) override;
  [[nodiscard]] bool gives_early(int output) const override { return signature_.outputs[output].in_pieces; }
  [[nodiscard]] Bookmark bookmark() const override;
  [[nodiscard]] bool stopped() const override { return held_.has_value(); }

 private:
  // Collective, as are the next four. Returns whether a segment was kept.
  bool run_segment(const Arguments& arguments, const RunControl& control);
  std::unique_ptr<SingleRun> prepare(Index begin, Index end, bool is_final);
  [[nodiscard]] std::optional<Index> first_true(const SingleRun& segment, const HostArray& verdicts) const;
  void prepare_last(Index end);
  void pace_after(Index rounds, const Piece& piece);

  // The furthest that the next segment should go.
  [[nodiscard]] Index reach() const;
  [[nodiscard]] double early_bytes(Index value) const;
  void note_sum_orders(const SingleRun& segment);

  const Program& code_;         // Of a segment.
  const Signature& signature_;  // Of a segment.
  int size_;
  Tuning tuning_;
  Offload* offload_;
  StopPace pace_;

  Index begin_ = 0;  // The first value of the size that no kept segment has reached.
  std::optional<Index> held_;
  Execution::SumOrders sum_orders_;
  bool sums_vary_ = false;  // Segments group a sum's terms differently, so their bits are not those of one whole run.
};

// The sizes of a segment's program.
std::vector<Index> segment_sizes(std::vector<Index> sizes, int size, Index begin, Index end, bool is_final);

// The options that its segments run with, given how one of them would add up its sums with those of the caller.
Tuning segment_tuning(const Program& segment, Tuning tuning, const Execution::SumOrders& orders);

}  // namespace cnc
