#include "passes/device_sums.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "ir/expressions.hpp"
#include "passes/nests.hpp"

namespace cncc::passes {
namespace {

using SumNodes = std::vector<SumNode>;

int find_term(const std::vector<Term>& terms, int action, int write, int cell) {
  const auto is_it = [&](const Term& term) {
    return term.action == action && term.write == write && term.cell == cell;
  };
  return static_cast<int>(std::ranges::find_if(terms, is_it) - terms.begin());
}

// Keeps of a kernel what adds to one buffer.
class OrderFinder {
 public:
  OrderFinder(const std::vector<Term>& terms, const std::vector<int>& loops, int buffer)
      : terms_(terms), loops_(loops), buffer_(buffer) {}

  SumNodes of(const loops::Nodes& nodes) {
    SumNodes kept;
    for (const loops::Node& node : nodes)
      std::ranges::move(std::visit([&](const auto& each) { return visit(each); }, node.value),
                        std::back_inserter(kept));
    if (std::ranges::all_of(kept, [](const SumNode& node) { return node.kind == SumNode::Kind::let; })) return {};
    for (const SumNode& node : kept) {
      if (node.kind == SumNode::Kind::let && std::ranges::count(loops_, node.range.variable) > 0) is_lost = true;
    }
    return kept;
  }

  bool has_rows = false;
  bool is_lost = false;  // The kernel has loops that a GPU's threads cannot share out.

 private:
  static SumNodes around(SumNode node, SumNodes body) {
    node.body = std::move(body);
    return node.body.empty() ? SumNodes{} : SumNodes{std::move(node)};
  }

  static SumNodes when(const Expr& condition, SumNodes body) {
    if (condition == Expr::always()) return body;
    return around({.kind = SumNode::Kind::test, .condition = condition}, std::move(body));
  }

  static SumNodes looping(const loops::Range& range, Index stride, SumNodes body, bool descends = false) {
    return around({.kind = SumNode::Kind::loop, .range = range, .stride = stride, .descends = descends},
                  std::move(body));
  }

  static void append(SumNodes& nodes, SumNodes more) { std::ranges::move(more, std::back_inserter(nodes)); }

  static const loops::Place* place_behind(const std::vector<loops::VectorRow::Total>& locals,
                                          const loops::Place& place) {
    const auto found = std::ranges::find(locals, place.holder, &loops::VectorRow::Total::local);
    return place.kind == loops::Place::Kind::local && found != locals.end() ? &found->place : nullptr;
  }

  // A store to a row's total becomes a row, whose range the caller knows.
  [[nodiscard]] SumNodes visit(const loops::Store& store, int term) const {
    const loops::Place* const total = row_ != nullptr ? place_behind(row_->totals, store.place) : nullptr;
    const loops::Place* const column =
        row_ != nullptr && row_->group ? place_behind(row_->group->columns, store.place) : nullptr;
    const loops::Place& into = total != nullptr ? *total : column != nullptr ? *column : store.place;
    if (into.kind != loops::Place::Kind::cell || into.holder != buffer_) return {};
    if (total != nullptr) return {{.kind = SumNode::Kind::row, .term = term, .into = into}};
    return when(store.condition, {{.kind = SumNode::Kind::term, .term = term, .into = into}});
  }

  [[nodiscard]] SumNodes visit(const loops::Call& call) const {
    SumNodes nodes;
    for (int write = 0; write < std::ssize(call.writes); ++write) {
      for (int cell = 0; cell < std::ssize(call.writes[write].cells); ++cell) {
        for (const loops::Store& store : call.writes[write].cells[cell])
          append(nodes, visit(store, find_term(terms_, call.action, write, cell)));
      }
    }
    return nodes;
  }

  SumNodes visit(const loops::VectorRow& row) {
    row_ = &row;
    SumNodes nodes = of(row.body);
    row_ = nullptr;
    if (std::ranges::count(nodes, SumNode::Kind::row, &SumNode::kind) == 0) {
      nodes = looping(row.range, row.stride, std::move(nodes));
    } else {
      is_lost = is_lost || nodes.size() > 1 || row.range.variable != loops_.back();
      has_rows = true;
      nodes[0].range = row.range;
      nodes[0].stride = row.stride;
    }
    return row.group ? looping(row.group->rows, 1, std::move(nodes)) : nodes;
  }

  SumNodes visit(const loops::SplitRow& row) {
    const auto& [variable, first, last] = row.range;
    const loops::Interior& interior = row.interior;
    const auto border = [&](const loops::Range& range) { return looping(range, row.stride, of(row.border)); };
    SumNodes split = border({variable, first, ir::subtract(interior.first, Expr::constant(1))});
    append(split, of(row.inside));
    append(split, border({variable, ir::add(interior.last, Expr::constant(row.stride)), last}));
    const Expr has_interior = ir::all({interior.guard, ir::less_equal(interior.first, interior.last)});
    SumNodes nodes = when(has_interior, std::move(split));
    append(nodes, when(ir::negation(has_interior), border(row.range)));
    return nodes;
  }

  SumNodes visit(const loops::Loop& loop) {
    return looping(loop.range, loop.stride, of(loop.body), loop.kind == loops::Loop::Kind::descending);
  }

  SumNodes visit(const loops::If& test) { return when(test.condition, of(test.body)); }
  SumNodes visit(const loops::Retry& retry) { return of(retry.attempt); }

  // A block of registers adds in the order of the loops that it stands for.
  SumNodes visit(const loops::Accumulate& block) {
    is_lost = is_lost || block.otherwise.empty();
    return of(block.otherwise);
  }

  SumNodes visit(const loops::Parts& /*parts*/) {
    is_lost = true;
    return {};
  }

  static SumNodes visit(const loops::Let& let) {
    return {{.kind = SumNode::Kind::let, .range = {let.variable, let.value, let.value}}};
  }
  static SumNodes visit(const loops::Hold& /*hold*/) { return {}; }
  static SumNodes visit(const loops::Count& /*count*/) { return {}; }
  static SumNodes visit(const loops::Move& /*move*/) { return {}; }

  const std::vector<Term>& terms_;
  const std::vector<int>& loops_;
  int buffer_;
  const loops::VectorRow* row_ = nullptr;  // The one that is being read.
};

class SumPlanner {
 public:
  SumPlanner(const ir::Graph& graph, const PlacedStage& placed, const StageBuffers& buffers, const TiledGraph& tiled)
      : graph_(graph), placed_(placed), buffers_(buffers), tiled_(tiled), plan_(tiled.plan.stages.back()) {}

  DeviceSums run() {
    find_point();
    for (const PlacedStatement& statement : placed_.statements) add_terms(statement);
    for (int buffer = 0; buffer < std::ssize(buffers_.buffers); ++buffer) {
      if (reduction_of(buffer) == ir::Reduction::none) continue;
      if (reduction_of(buffer) == ir::Reduction::custom) refuse("[{}] is reduced by a function of its own", buffer);
      if (!buffers_.buffers[buffer].feeders.empty()) refuse("a tile uses a total of [{}] that it adds to", buffer);
      if (buffers_.buffers[buffer].written) add_sum(buffer);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] ir::Reduction reduction_of(int buffer) const {
    return tiled_.flow.items[buffers_.buffers[buffer].item].reduction;
  }

  void refuse(fmt::format_string<const std::string&> reason, int buffer) {
    const ir::Item& item = graph_.items[tiled_.flow.items[buffers_.buffers[buffer].item].declared];
    if (result_.obstacle.empty()) result_.obstacle = fmt::format(reason, item.name);
  }

  // With a wave, the first loop runs over that, and its own axis follows.
  [[nodiscard]] bool is_in_wave(int axis) const {
    return !plan_.wave.empty() && axis != plan_.loops.front() && plan_.wave[axis] != 0;
  }

  void find_point() {
    for (int axis = 0; axis < placed_.axes(); ++axis) result_.point.push_back(ir::variable(axis));
    if (plan_.wave.empty()) return;
    Expr& follower = result_.point[plan_.loops.front()];
    follower = ir::variable(KernelVariables{placed_.axes()}.wave());
    for (const int axis : plan_.loops) {
      if (is_in_wave(axis)) follower = ir::subtract(follower, ir::variable(axis));
    }
  }

  void add_terms(const PlacedStatement& statement) {
    const auto shares_points = [&](const PlacedStatement& other) {
      return &other != &statement && other.action == statement.action && !other.points.is_disjoint(statement.points);
    };
    for (int write = 0; write < std::ssize(statement.writes); ++write) {
      for (int cell = 0; cell < std::ssize(statement.writes[write].cells); ++cell) {
        const std::vector<int>& sites = statement.writes[write].cells[cell];
        if (sites.empty() || reduction_of(buffers_.buffer_of[sites[0]]) == ir::Reduction::none) continue;
        const int buffer = buffers_.buffer_of[sites[0]];
        if (std::ranges::any_of(placed_.statements, shares_points))
          refuse("two instances of one step add to [{}] at the same point of a tile", buffer);
        if (find_term(result_.terms, statement.action, write, cell) == std::ssize(result_.terms))
          result_.terms.push_back({statement.action, write, cell, buffer});
      }
    }
  }

  // A bit for each loop that moves the cell, if no two values of those loops give the same one.
  [[nodiscard]] std::optional<unsigned> loops_of_cells(const BufferShape& buffer) const {
    const std::optional<poly::AffineMap> cell = buffer.cell ? poly::to_affine_map(*buffer.cell) : std::nullopt;
    if (!cell) return std::nullopt;
    poly::AffineMap over_loops{static_cast<int>(plan_.loops.size()), 0, {}};
    std::bitset<cnc::max_axes> moving;
    for (const poly::AffineRow& row : cell->rows) {
      poly::AffineRow& moved = over_loops.rows.emplace_back();
      for (const int axis : plan_.loops) {
        const Index factor = row[axis] - (is_in_wave(axis) ? row[plan_.loops.front()] : 0);
        if (factor != 0) moving.set(moved.size());
        moved.push_back(factor);
      }
      moved.push_back(0);
    }
    if (over_loops.rank() != static_cast<int>(moving.count())) return std::nullopt;
    return static_cast<unsigned>(moving.to_ulong());
  }

  void add_sum(int buffer) {
    const std::optional<unsigned> of_cells = loops_of_cells(buffers_.buffers[buffer]);
    if (!of_cells) refuse("the steps that add to one cell of [{}] do not lie along a tile's loops", buffer);
    OrderFinder finder(result_.terms, plan_.loops, buffer);
    SumNodes body = finder.of(tiled_.kernels.back().body);
    if (finder.is_lost) refuse("a GPU cannot follow the order in which a tile adds up [{}]", buffer);
    result_.sums.push_back({{buffer, of_cells.value_or(0), finder.has_rows}, std::move(body)});
  }

  const ir::Graph& graph_;
  const PlacedStage& placed_;
  const StageBuffers& buffers_;
  const TiledGraph& tiled_;
  const cnc::StagePlan& plan_;
  DeviceSums result_;
};

}  // namespace

DeviceSums plan_sums(const ir::Graph& graph, const PlacedStage& placed, const StageBuffers& buffers,
                     const TiledGraph& tiled) {
  return SumPlanner(graph, placed, buffers, tiled).run();
}

}  // namespace cncc::passes
