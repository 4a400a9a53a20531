// One run of a tiled graph: the boundary between the command line and the engine.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cnc/program.hpp"
#include "model/element_run.hpp"
#include "model/run_control.hpp"
#include "model/statistics.hpp"
#include "model/tuning.hpp"

namespace cnc {

class Communicator;
class Offload;
class TileGraph;
struct Signature;
struct StridedBox;
struct WindowPlan;

// Collective. Ranks may differ in cores and caches, but must choose the same tiles: all get the machine of rank 0.
Machine agreed_machine(const Tuning& tuning, const Communicator* world);

class Execution {
 public:
  // Chooses the plan, tile sizes and placement, with no communication. Every rank throws alike: UsageError for tuning
  // that does not fit the graph, RunError for sizes whose index arithmetic would overflow.
  Execution(const Program& program, const std::vector<Index>& sizes, const Tuning& tuning, int rank, int ranks,
            Offload* offload = nullptr);

  // One window of that run, with the same tiles wherever they decide any bits. `whole` must outlive it.
  Execution(const Execution& whole, WindowPlan window, bool in_phases);
  ~Execution();

  [[nodiscard]] const Signature& signature() const;
  [[nodiscard]] const TileGraph& graph() const;
  [[nodiscard]] bool in_phases() const;

  // The parts of an input that this rank reads, sorted and disjoint. The rest need not be loaded.
  [[nodiscard]] std::vector<ElementRun> needed(int input) const;

  // The parts of an output that this rank stores, sorted and disjoint. Each element is stored by exactly one rank.
  [[nodiscard]] std::vector<ElementRun> stored(int output) const;

  // The same two as boxes over the item's indices.
  [[nodiscard]] std::vector<StridedBox> needed_indices(int input) const;
  [[nodiscard]] std::vector<StridedBox> stored_indices(int output) const;

  // Collective; `world` is null on one rank. Rank 0 gets all ranks' statistics. A failure on any rank is thrown on
  // all, as a RunError with the same text.
  Statistics run(const Arguments& arguments, const Communicator* world, const RunControl& control);

  // For each stage that makes a sum that rounds: all that decides how its terms are grouped within one round.
  using SumOrders = std::map<std::vector<std::string>, std::vector<Index>>;
  [[nodiscard]] SumOrders sum_orders() const;

  // For each of the plan's items: whether it holds partial values whose grouping decides any bits.
  [[nodiscard]] std::vector<bool> rounding_items() const;

  // The tile sizes of the stages in which they may decide any bits.
  [[nodiscard]] std::map<int, std::vector<Index>> telling_tiles() const;

  // What the arrays of a plain plan would take in phases, and what a rank is predicted to allocate as it does run.
  [[nodiscard]] double array_bytes() const;
  [[nodiscard]] double predicted_bytes() const;

  // Stages, axes, tile sizes, buffers and placement with their reasons, as prose or as JSON.
  [[nodiscard]] std::string explain(bool as_json) const;

  // The tile graph, in DOT.
  [[nodiscard]] std::string picture() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cnc
