// The cost model: what a placement will cost in time, traffic and memory.
#pragma once

#include <span>
#include <vector>

#include "cost/survey.hpp"
#include "tiling/exchange.hpp"

namespace cnc {

inline bool runs_by_diagonals(const StagePlan& stage) {
  return std::ssize(stage.wave) - std::ranges::count(stage.wave, 0) > 1;
}

// One route, summed over all ranks.
struct ExchangeForecast {
  ExchangeKind kind = ExchangeKind::none;
  double bytes = 0;
  double letters = 0;  // One for each tile and each rank that it sends to.
  double messages = 0;
  double hop_seconds = 0;  // For one letter to reach its last rank.
  double seconds = 0;      // What it adds to the run.
};

// One stage under one placement.
struct StageForecast {
  int stage = 0;
  Shares shares;
  std::vector<Deal> deals;
  double ranks = 1;         // That have tiles.
  double work_share = 1;    // The busiest rank's part of all the work.
  double moment_share = 1;  // The same, of the work that can be done at one time.
  double work_seconds = 0;  // Of all its tiles, on one thread.
  double seconds = 0;       // With the routes inside it.
  double array_bytes = 0;   // Of inputs and outputs, on the busiest rank.
};

struct RunForecast {
  std::vector<StageForecast> stages;
  std::vector<ExchangeForecast> exchanges;  // For each route.
  double seconds = 0;
  double balance = 1;      // The mean rank's work over the busiest's.
  double array_bytes = 0;  // On the busiest rank, as is the next.
  double live_bytes = 0;
};

class CostModel {
 public:
  CostModel(const TileGraph& graph, const Survey& survey, const Machine& machine)
      : graph_(graph), survey_(survey), costs_(machine.costs), threads_(machine.threads) {}

  [[nodiscard]] const TileGraph& graph() const { return graph_; }
  [[nodiscard]] const Survey& survey() const { return survey_; }
  [[nodiscard]] const MachineCosts& costs() const { return costs_; }

  [[nodiscard]] StageForecast stage(int stage, Shares shares) const;
  [[nodiscard]] ExchangeForecast exchange(const Route& route, const StageForecast& from, const StageForecast& to) const;

  // For the placement that the graph has.
  [[nodiscard]] RunForecast run(int ranks) const;

 private:
  [[nodiscard]] double work_seconds(int stage) const;
  [[nodiscard]] double elapsed(const StageForecast& forecast, double busy_seconds, double hop_seconds) const;
  [[nodiscard]] double live_bytes(const RunForecast& forecast, int stage) const;

  const TileGraph& graph_;
  const Survey& survey_;
  MachineCosts costs_;
  double threads_;
};

}  // namespace cnc
