// A closer forecast of a layout than its choice could afford, and the words for its parts.
#pragma once

#include <string>
#include <string_view>

#include "placement/layout.hpp"

namespace cnc {

struct Prediction {
  explicit Prediction(const Layout& layout);

  // Those of its routes that leave a rank, as positions in `survey.routes` and `run.exchanges`.
  [[nodiscard]] std::vector<std::size_t> exchanges_from(int stage) const;

  // With what it sends to other stages.
  [[nodiscard]] double seconds_of(int stage) const;

  Survey survey;
  RunForecast run;
  double bytes_sent = 0;  // By all ranks, as is the next.
  double messages = 0;
  double ranks_used = 1;
};

std::string distribution_name(const Distribution& distribution);
std::string_view exchange_name(ExchangeKind kind);
std::string_view reason_text(Placement::Reason reason);
std::vector<std::string> axis_names(const StagePlan& stage, AxisPlan::Kind kind);

// The kernel's loops, outermost first.
std::vector<std::string> loop_names(const StagePlan& stage);

}  // namespace cnc
