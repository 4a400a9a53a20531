// How far each segment of a run with a `stop` goes.
//
// Every segment costs a fixed time to start. If a test holds before a segment's end, that segment is run again up to
// there, so a long one wastes more. The sum of both is least where a segment takes the geometric mean of the fixed
// time and the time spent so far. With tests further apart than that, each segment ends at the next, and none is
// wasted.
#pragma once

#include <optional>
#include <vector>

#include "model/signature.hpp"

namespace cnc {

class StopPace {
 public:
  // The signature has a `stop`, and must outlive this.
  StopPace(const Signature& signature, std::vector<Index> sizes);

  [[nodiscard]] Index limit() const { return limit_; }

  // The least value from `begin` to the limit at which the size is tested.
  [[nodiscard]] std::optional<Index> first_test(Index begin);

  // Where to end a segment that starts at `begin`, given its first test. To stay within `reach` it may end between two
  // tests. Nothing if all that is left belongs in the final segment.
  [[nodiscard]] std::optional<Index> segment_end(Index begin, std::optional<Index> first, Index reach);

  // The number of rounds for the next segment, from the times of the last one and of all so far.
  static Index rounds_after(Index rounds, double seconds, double fixed_seconds, double total_seconds);
  [[nodiscard]] Index rounds() const { return rounds_; }
  void set_rounds(Index rounds) { rounds_ = rounds; }

  // A step failed in a segment that ended here. The next ones close in on it, since a test before it may hold.
  void fail_at(Index last) { failure_ = last; }

 private:
  bool is_tested(Index value);
  bool is_allowed(Index value);

  const Signature& signature_;
  Signature::Stop stop_;
  std::vector<Index> sizes_;
  Index limit_;
  Index rounds_ = 1;
  Index failure_ = -1;
};

}  // namespace cnc
