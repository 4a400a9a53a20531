// One run of any program, from its sizes to its outputs. A `stop` may change a size on the way, and with it the shapes
// of the outputs, so the caller gives its inputs first and its outputs later.
#pragma once

#include <optional>

#include "runs/piecewise_run.hpp"

namespace cnc {

class GraphRun {
 public:
  // Does not communicate, and throws as Execution does. The signature is the program's, and must outlive this.
  GraphRun(const Program& program, const Signature& signature, const std::vector<Index>& sizes, const Tuning& tuning,
           const Communicator* world, Offload* offload = nullptr, const Wishes& wishes = {});

  // A run without a `stop` can run again, and on another communicator in which this rank has the same place.
  void move_to(const Communicator* world) { single_->move_to(world); }

  // Null if it runs in one piece. A caller may take it through its pieces, before `settle` does.
  [[nodiscard]] PiecewiseRun* pieces() const { return pieces_.get(); }

  // Why it runs in one piece although the wishes ask for more, if that is so.
  [[nodiscard]] const std::optional<std::string>& obstacle() const { return obstacle_; }

  // The parts of an input that this rank reads.
  [[nodiscard]] std::vector<ElementRun> needed(int input) const;

  // Collective. Runs all pieces but the last, and returns the final sizes. It takes only values and inputs.
  const std::vector<Index>& settle(const Arguments& arguments, const RunControl& control);

  // After that: the parts of an output that this rank stores, and the rest of the run, which is collective.
  [[nodiscard]] std::vector<ElementRun> stored(int output) const;
  Statistics finish(const Arguments& arguments, const RunControl& control);

  // After that: how many runs, of this graph and of those nested in it, reached their limit before their test held.
  [[nodiscard]] Index unstopped() const { return unstopped_; }

 private:
  const Signature& signature_;
  std::vector<Index> sizes_;
  std::unique_ptr<SingleRun> single_;  // One of these two is set.
  std::unique_ptr<PiecewiseRun> pieces_;
  std::optional<std::string> obstacle_;
  Index unstopped_ = 0;
};

// What `cncc explain` and `cncc graph --tiles` describe. For a graph with a `stop`, it is one long segment.
std::unique_ptr<Execution> typical_execution(const Program& program, const Signature& signature,
                                             const std::vector<Index>& sizes, const Tuning& tuning, int ranks,
                                             Offload* offload);

}  // namespace cnc
