// Runs a graph without a `stop` as a row of windows, each from one cut to a later one.
#pragma once

#include "runs/memory_plan.hpp"

namespace cnc {

class WindowedRun final : public PiecewiseRun {
 public:
  // Does not communicate. Throws as Execution does, and also if the wishes cannot be met.
  WindowedRun(const Program& program, const Signature& signature, const std::vector<Index>& sizes, const Tuning& tuning,
              const Communicator* world, Offload* offload, const Wishes& wishes);

  // Whether these wishes could call for windows. It is cheap, so that other runs pay nothing.
  static bool may_be_needed(const Program& program, const Signature& signature, std::span<const Index> sizes,
                            const Wishes& wishes);

  // The run in one piece, if that meets the wishes as well. This object then has no further use.
  std::unique_ptr<SingleRun> take_whole_if_enough();

  [[nodiscard]] const std::optional<std::string>& obstacle() const { return cuts_->obstacle(); }

  bool advance(const Arguments& arguments, const RunControl& control) override;
  [[nodiscard]] bool gives_early(int /*output*/) const override { return true; }
  [[nodiscard]] Bookmark bookmark() const override;

 private:
  // Returns whether the plan that the options choose can go on from the bookmark.
  bool prepare(const Program& program, const Tuning& tuning, Offload* offload, const Bookmark* resumed);
  bool prepare_as_saved(const Program& program, const Tuning& tuning, Offload* offload, const Bookmark& resumed);
  [[nodiscard]] bool grows_by(double bytes) const;
  [[nodiscard]] std::vector<std::string> live_items() const;
  [[nodiscard]] const History& history() const;
  [[nodiscard]] std::unique_ptr<SingleRun> run_of(const Window& window) const;
  [[nodiscard]] double bytes_taken(const Window& window, const SingleRun& run) const;
  std::unique_ptr<SingleRun> next_window(Window& window);

  Tuning tuning_;
  std::unique_ptr<SingleRun> whole_;
  std::optional<Cuts> cuts_;
  MemoryPlan memory_;
  bool is_needed_ = false;
  Cut cut_;
  Index small_rounds_ = unbounded;  // So many of this leader's rounds took little enough memory.
};

}  // namespace cnc
