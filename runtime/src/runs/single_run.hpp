// One run of a program at fixed sizes, whether it is tiled or the reference of `cncc verify`.
#pragma once

#include <optional>

#include "execution/execution.hpp"
#include "model/signature.hpp"

namespace cnc {

struct Outcome {
  Statistics statistics;
  Index unstopped = 0;  // How many runs of nested graphs reached their limit, on all ranks.
};

// The functions mean what those of Execution do.
class SingleRun {
 public:
  // The signature is the program's, and must outlive this.
  SingleRun(const Program& program, const Signature& signature, std::vector<Index> sizes, const Tuning& tuning,
            const Communicator* world, Offload* offload = nullptr);

  SingleRun(const SingleRun& whole, WindowPlan window, bool in_phases);

  [[nodiscard]] const Signature& signature() const { return execution_ ? execution_->signature() : signature_; }
  [[nodiscard]] const Execution& execution() const { return execution_.value(); }  // Of a tiled program.
  [[nodiscard]] const std::vector<Index>& sizes() const { return sizes_; }
  [[nodiscard]] std::vector<ElementRun> needed(int input) const;
  [[nodiscard]] std::vector<ElementRun> stored(int output) const;
  [[nodiscard]] Execution::SumOrders sum_orders() const;

  void move_to(const Communicator* world) { world_ = world; }

  // It puts its own sizes and host into the arguments. The steps of nested graphs count as its own.
  Outcome run(Arguments arguments, const RunControl& control);

 private:
  const Program& program_;
  const Signature& signature_;
  std::vector<Index> sizes_;
  Tuning tuning_;
  const Communicator* world_;
  std::optional<Execution> execution_;  // None for an untiled program.
};

std::vector<ElementRun> all_elements(const Signature::Array& array, std::span<const Index> sizes);

}  // namespace cnc
