// Small graphs, and their two-level IR.
#pragma once

#include <string>

#include "passes/tiled_graph.hpp"
#include "poly/prove.hpp"
#include "sema/analyse.hpp"

namespace cncc::test {

// The steps may use the sizes N and T, and the items declared here.
class TiledSource {
 public:
  enum class Plan { tiled, plain };

  explicit TiledSource(const std::string& steps, Plan which = Plan::tiled,
                       std::string_view last_rewrite = passes::all_rewrites) {
    Sources sources;
    Diagnostics diagnostics;
    const std::string text =
        "param N, T; [int u : t, i]; [int v : t, i]; [int a : t, i, j]; [int x : i, j]; [int y : i, j];"
        "[int total : t] reduce +;" +
        steps;
    const std::optional<ir::Graph> graph = sema::analyse(sources.add("test.cnc", text), {}, sources, diagnostics);
    const std::optional<poly::Model> model = graph ? poly::prove(isl_.get(), *graph, diagnostics) : std::nullopt;
    if (!model) throw std::logic_error(render(diagnostics, sources));
    tiled_ = which == Plan::tiled ? passes::tile(*model, *passes::schedule(*model), {}, last_rewrite)
                                  : passes::tile_plainly(*model, *passes::plain_schedule(*model), last_rewrite);
  }

  [[nodiscard]] const cnc::Plan& plan() const { return tiled_->plan; }
  [[nodiscard]] const cnc::StagePlan& stage() const { return plan().stages.back(); }
  [[nodiscard]] const loops::Kernel& kernel() const { return tiled_->kernels.back(); }

  [[nodiscard]] const cnc::ItemPlan& item(std::string_view name) const {
    return plan().items.at(std::ranges::find(plan().items, name, &cnc::ItemPlan::name) - plan().items.begin());
  }

  // Copies of a kernel's nodes of one kind, innermost first. A negative stage counts from the end.
  template <class T>
  [[nodiscard]] std::vector<T> all(int stage = -1) const {
    std::vector<T> found;
    loops::Nodes body = tiled_->kernels.at(stage < 0 ? stage + std::ssize(tiled_->kernels) : stage).body;
    loops::rewrite(body, [&](loops::Node node) {
      if (const T* each = node.as<T>()) found.push_back(*each);
      return loops::Nodes{std::move(node)};
    });
    return found;
  }

 private:
  poly::Context isl_;
  std::shared_ptr<const passes::TiledGraph> tiled_;
};

inline const std::string jacobi =
    "(s : t, i) where 0 <= t < T, 0 <= i < N <- [r @ u : t-1, i-1..i+1] else 0 -> [w @ u : t, i] { w = r(i); }";

inline const std::string wavefront =
    "(s : t, i) where 0 <= t < T, 0 <= i < N <- [p @ u : t-1, i-1..i] else 0, [q @ u : t, i-1] else 0"
    " -> [w @ u : t, i] { w = p(i) + q; }";

inline const std::string triangle =
    "(s : t, i) where 0 <= t <= i < N <- [p @ u : t-1, i] else 0, [q @ u : t, i-5] else 0 -> [w @ u : t, i] { w = p + "
    "q; }";

inline const std::string floyd =
    "(s : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N"
    " <- [p @ a : t-1, i, j] else 0, [q @ a : t-1, i, t] else 0, [r @ a : t-1, t, j] else 0"
    " -> [w @ a : t, i, j] { w = p + q + r; }";

inline const std::string every_third =
    "(s : t, i) where 0 <= t < T, 0 <= i < N, (t + i) % 3 == 0 <- [p @ u : t-1, i+1] else 0 -> [w @ u : t, i] { w = p; "
    "}";

// The step that must run first in each plane comes last.
inline const std::string substitution =
    "env -> [y : 0..<N, 0..<N];"
    "(s : i, j, k) where 0 <= k < i < N, 0 <= j < T <- [p @ a : i, j, k] else 0, [q @ y : i, k], [r @ x : k, j]"
    " -> [w @ a : i, j, k+1] { w = p - q * r; }"
    "(d : i, j) where 0 <= i < N, 0 <= j < T <- [p @ a : i, j, i] else 0 -> [w @ x : i, j] { w = p; }";

}  // namespace cncc::test
