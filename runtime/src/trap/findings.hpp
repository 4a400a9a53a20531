// Keeps the least finding of --trap-nan, and makes it the run's error. See cnc/nan_trap.hpp.
#pragma once

#include <chrono>
#include <mutex>

#include "cnc/nan_trap.hpp"
#include "cnc/stage.hpp"
#include "mpi/communicator.hpp"

namespace cnc::trap {

class Findings final : public Search {
 public:
  // `world` is null on one rank.
  explicit Findings(const Communicator* world) : Search(world != nullptr), world_(world) {}

  [[nodiscard]] bool would_keep(const Site& site) const override;
  void keep(const Site& site, std::string text) override;
  void end_if_due() const override;

  // Collective. Throws the least finding of all ranks as a RunError, if there is one.
  void throw_least() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Key = std::array<Index, max_axes + 2>;

  static Key key_of(const Site& site);

  const Communicator* world_;
  Clock::time_point start_ = Clock::now();
  std::atomic<Clock::time_point> due_ = Clock::time_point::max();
  mutable std::mutex mutex_;
  Key least_{INT64_MAX};
  std::string text_;
};

}  // namespace cnc::trap
