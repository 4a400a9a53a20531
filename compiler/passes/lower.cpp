#include "passes/lower.hpp"

#include <algorithm>
#include <numeric>

#include "ir/expressions.hpp"
#include "passes/calls.hpp"
#include "passes/interior.hpp"
#include "poly/export.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::passes {
namespace {

using loops::Loop;
using loops::Move;
using loops::Nodes;
using loops::Place;

Expr folded(const std::vector<Expr>& parts, Expr (*pick)(const Expr&, const Expr&)) {
  return std::accumulate(parts.begin() + 1, parts.end(), parts.front(), pick);
}

// The tightest of the bounds, moved inwards to a value that the nest's stride visits.
Expr first_of(const std::vector<Expr>& lower, const Nest& nest) {
  const Expr bound = folded(lower, ir::max);
  return ir::add(bound, ir::floor_mod(ir::subtract(nest.phase, bound), nest.stride));
}

Expr last_of(const std::vector<Expr>& upper, const Nest& nest) {
  const Expr bound = folded(upper, ir::min);
  return ir::subtract(bound, ir::floor_mod(ir::subtract(bound, nest.phase), nest.stride));
}

class Lowering {
 public:
  Lowering(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed, const StageBuffers& buffers,
           const LoopOrder& order, const Storage& storage)
      : graph_(model.graph()),
        placed_(placed),
        buffers_(buffers),
        order_(order),
        storage_(storage),
        flow_(flow),
        variables_{placed.axes()},
        nests_(placed, order, model.context()) {}

  loops::Kernel run() {
    name_variables();
    describe_buffers();
    Nodes body;
    for (const int statement : order_.statements) {
      for (const Stream& stream : storage_.streams) {
        if (stream.loads_before == order_.turn_of(statement)) body.push_back(load_of(stream));
      }
      add_statement(statement, body);
    }
    for (int loop = order_.shared - 1; loop >= 0; --loop) {
      body = {{loop == 0 && !order_.wave.empty() ? wave_loop(std::move(body))
                                                 : Loop{.range = whole_range(order_.loops[loop]), .body = body}}};
    }
    kernel_.body = std::move(body);
    kernel_.in_place =
        storage_.shares_slots || std::ranges::any_of(storage_.buffers, [](const cnc::BufferPlan& buffer) {
          return buffer.overwrites >= 0 || buffer.planes > 0;
        });
    for (loops::Buffer& buffer : kernel_.buffers) buffer.in_words = buffer.folded && !buffer.combines && !kernel_.chain;
    return std::move(kernel_);
  }

 private:
  [[nodiscard]] bool streamed(int buffer) const { return storage_.buffers[buffer].planes > 0; }
  [[nodiscard]] bool has_own_loop() const { return order_.shared < std::ssize(order_.loops); }

  [[nodiscard]] loops::Range whole_range(int axis) const {
    return {axis, ir::variable(variables_.lo(axis)), ir::variable(variables_.hi(axis))};
  }

  // In the order of KernelVariables.
  void name_variables() {
    const std::vector<cnc::AxisPlan>& axes = placed_.stage->axes;
    for (const cnc::AxisPlan& axis : axes) kernel_.add_variable("at_" + axis.name);
    kernel_.add_variable("wave");
    for (const bool high : {false, true}) {
      for (int axis = 0; axis < placed_.axes(); ++axis) {
        const int bound = kernel_.add_variable((high ? "hi_" : "lo_") + axes[axis].name);
        const bool fixed = axes[axis].kind == cnc::AxisPlan::Kind::sequential;
        if (!fixed || !high) kernel_.given.push_back({fixed ? axis : bound, axis, high});
      }
    }
  }

  // Whether the buffer takes a write to a large range, which nothing in the same tile reads.
  [[nodiscard]] bool is_lone_range(std::size_t buffer) const {
    const BufferShape& shape = buffers_.buffers[buffer];
    return shape.written && !shape.cell &&
           std::ranges::count(buffers_.flows, shape.sites.front(), &InnerFlow::write) == 0;
  }

  void describe_buffers() {
    for (std::size_t index = 0; index < storage_.buffers.size(); ++index) {
      const cnc::BufferPlan& plan = storage_.buffers[index];
      const FlowItem& item = flow_.items[plan.item];
      const int rank = plan.planes > 0 ? static_cast<int>(order_.loops.size()) - 1 : item.dimensions;
      kernel_.buffers.push_back({.name = kernel_.unused_name("items_" + item.name),
                                 .item = plan.item,
                                 .rank = rank,
                                 .folded = plan.planes > 0,
                                 .combines = item.reduction != ir::Reduction::none,
                                 .scatters = item.reduction != ir::Reduction::none && is_lone_range(index),
                                 .gathers = plan.gathers,
                                 .unit_dimension = plan.planes > 0 ? rank - 1 : plan.unit_dimension,
                                 .unit_stride = plan.unit_stride,
                                 .planes = plan.planes,
                                 .bytes = syntax::is_byte_type(graph_.items[item.declared].type.text)});
    }
  }

  // The first loop's axis has no variable of its own where the wave stands in for it.
  [[nodiscard]] Expr in_loops(const Expr& expr) const {
    if (order_.wave.empty()) return expr;
    Expr follower = ir::variable(variables_.wave());
    for (auto axis = order_.loops.begin() + 1; axis != order_.loops.end(); ++axis) {
      if (order_.wave[*axis] != 0) follower = ir::subtract(follower, ir::variable(*axis));
    }
    const Expr replaced = loops::substituted(expr, order_.loops.front(), follower);
    return ir::is_condition(expr) ? replaced : ir::add(replaced, Expr::constant(0));
  }

  [[nodiscard]] Place place(const Site& site, int buffer) const {
    Place place{.holder = buffer};
    if (!streamed(buffer)) {
      for (int index = 0; index < static_cast<int>(site.cell->size()); ++index)
        place.indices.push_back(in_loops(poly::to_expr(site.cell->at(index))));
      return place;
    }
    const std::vector<Index> distance = distance_behind(site).value();
    place.kind = Place::Kind::plane;
    place.back = std::inner_product(distance.begin(), distance.end(), order_.wave.begin(), Index{0});
    for (auto axis = order_.loops.begin() + 1; axis != order_.loops.end(); ++axis)
      place.indices.push_back(ir::subtract(ir::variable(*axis), Expr::constant(distance[*axis])));
    return place;
  }

  [[nodiscard]] std::optional<int> usual_choice(const std::vector<int>& sites, bool falls_back, const isl::set& points,
                                                InteriorSearch& search) const {
    if (sites.size() == 1 && points.is_subset(placed_.sites[sites[0]].where)) return 0;
    if (!has_own_loop()) return std::nullopt;
    std::vector<isl::set> choices;
    choices.reserve(sites.size());
    for (const int site : sites) choices.push_back(placed_.sites[site].where);
    if (const std::optional<int> choice = search.settle(choices); choice || !falls_back) return choice;

    isl::set absent = points;
    for (const isl::set& choice : choices) absent = absent.subtract(choice);
    return search.settle({absent.coalesce()}) ? std::optional(static_cast<int>(sites.size())) : std::nullopt;
  }

  // Two iterations of a row may update one partial value only if they all do.
  [[nodiscard]] Loop::Kind row_kind(int statement) const {
    Loop::Kind kind = order_.serial[statement] ? Loop::Kind::serial : Loop::Kind::independent;
    for (std::size_t index = 0; index < placed_.sites.size() && kind != Loop::Kind::serial; ++index) {
      const Site& site = placed_.sites[index];
      if (site.statement != statement || !site.writes || flow_.items[site.item].reduction == ir::Reduction::none)
        continue;
      const auto step = site.cell ? cell_step(site, order_.step(placed_.axes())) : std::nullopt;
      const bool alone = buffers_.buffers[buffers_.buffer_of[index]].sites.size() == 1;
      const auto feeds = [&](const BufferShape& buffer) { return std::ranges::count(buffer.feeders, index) > 0; };
      if (!step || !alone) return Loop::Kind::serial;
      if (!all_zero(*step)) continue;
      const bool always = placed_.statements[statement].points.is_subset(site.where);
      kind = always && std::ranges::none_of(buffers_.buffers, feeds) ? Loop::Kind::reducing : Loop::Kind::serial;
    }
    return kind;
  }

  [[nodiscard]] Loop row_of(const Nest& nest, const std::optional<Interior>& interior, Loop::Kind kind) const {
    const LoopBounds& bounds = nest.loops.back();
    Loop row{.range = {order_.loops.back(), first_of(bounds.lower, nest), last_of(bounds.upper, nest)},
             .kind = kind == Loop::Kind::reducing && nest.filter != Expr::always() ? Loop::Kind::serial : kind,
             .stride = nest.stride,
             .crosses_rows = order_.crosses_rows};
    if (!interior) return row;
    const LoopBounds& inner = interior->innermost;
    row.interior = {interior->guard, first_of(inner.lower.empty() ? bounds.lower : inner.lower, nest),
                    last_of(inner.upper.empty() ? bounds.upper : inner.upper, nest)};
    return row;
  }

  void add_statement(int index, Nodes& body) {
    const PlacedStatement& statement = placed_.statements[index];
    InteriorSearch search(nests_, statement.points);
    const loops::Call call = CallBuilder{
        graph_,
        flow_,
        placed_,
        buffers_,
        [&](const Site& site, int buffer) { return place(site, buffer); },
        [&](const Expr& expr) { return in_loops(expr); },
        [&](const std::vector<int>& sites, bool falls_back) {
          return usual_choice(sites, falls_back, statement.points, search);
        }}.build(statement, statement.points);
    const std::optional<Interior> interior = search.interior();
    const std::vector<Nest> nests = nests_.nests(statement.points, order_.ordered[index] || storage_.rows_descend);
    const Loop::Kind kind = row_kind(index);
    if (index == placed_.stage->dominant && kind == Loop::Kind::independent && nests.size() == 1)
      find_chain(call, nests[0], search, static_cast<int>(body.size()));

    for (const Nest& nest : nests) {
      Nodes nodes{{call}};
      if (!interior) loops::for_each_call(nodes, loops::take_usual_choices);
      if (nest.filter != Expr::always()) nodes = {{loops::If{in_loops(nest.filter), false, std::move(nodes)}}};
      for (int own = static_cast<int>(nest.loops.size()) - 1; own >= 0; --own) {
        Loop loop = own + 1 == std::ssize(nest.loops)
                        ? row_of(nest, interior, kind)
                        : Loop{.range = {order_.loops[order_.shared + own], folded(nest.loops[own].lower, ir::max),
                                         folded(nest.loops[own].upper, ir::min)},
                               .kind = storage_.rows_descend ? Loop::Kind::descending : Loop::Kind::serial};
        loop.body = std::move(nodes);
        nodes = {{std::move(loop)}};
      }
      body.push_back({loops::If{nest.guard, true, std::move(nodes)}});
    }
  }

  [[nodiscard]] loops::Node load_of(const Stream& stream) const {
    return {Move{Move::Kind::load, stream.buffer, ir::variable(variables_.wave())}};
  }

  // A tile begins to load some waves before its first.
  [[nodiscard]] Loop wave_loop(Nodes statements) const {
    const Expr wave = ir::variable(variables_.wave());
    Loop loop{.range = {variables_.wave(), Expr::constant(0), Expr::constant(0)}};
    Index reach = 0;
    for (const Stream& stream : storage_.streams) {
      reach = std::max(reach, stream.reach);
      loop.body.push_back({Move{Move::Kind::select, stream.buffer, wave}});
    }
    for (int axis = 0; axis < placed_.axes(); ++axis) {
      if (order_.wave[axis] == 0) continue;
      loop.range.first = ir::add(loop.range.first, whole_range(axis).first);
      loop.range.last = ir::add(loop.range.last, whole_range(axis).last);
    }
    loop.range.first = ir::subtract(loop.range.first, Expr::constant(reach));
    for (const Stream& stream : storage_.streams) {
      if (!stream.loads_afterwards && !stream.loads_before) loop.body.push_back(load_of(stream));
    }
    std::ranges::move(statements, std::back_inserter(loop.body));
    for (const Stream& stream : storage_.streams) {
      if (stream.loads_afterwards) loop.body.push_back(load_of(stream));
      loop.body.push_back({Move{Move::Kind::store, stream.buffer, wave}});
    }
    return loop;
  }

  // Not if a plane would be overwritten under its neighbour, or a reduction's order would follow the vector's width.
  [[nodiscard]] bool can_cut(int axis) const {
    return placed_.stage->axes[axis].kind == cnc::AxisPlan::Kind::tiled &&
           std::ranges::none_of(storage_.buffers, [&](const cnc::BufferPlan& buffer) {
             return (buffer.planes > 0 && buffer.halo[axis] > 0) ||
                    flow_.items[buffer.item].reduction != ir::Reduction::none;
           });
  }

  // The read of the call's own last value, if its other operands each stay fixed along rows or along columns.
  [[nodiscard]] std::optional<int> accumulated_read(loops::Call call) const {
    loops::take_usual_choices(call);
    if (call.writes.size() != 1 || call.writes[0].cells.size() != 1 || call.writes[0].cells[0].size() != 1) return {};
    const loops::Store& result = call.writes[0].cells[0][0];
    if (storage_.buffers[result.place.holder].planes != 1 || result.condition != Expr::always()) return std::nullopt;

    std::optional<int> accumulated;
    for (int index = 0; index < std::ssize(call.reads); ++index) {
      const std::vector<loops::Load>& cells = call.reads[index].cells;
      if (cells.size() != 1 || cells[0].choices.size() != 1 || cells[0].falls_back) return std::nullopt;
      const Place& operand = cells[0].choices[0].place;
      const bool own = operand.holder == result.place.holder && operand.indices == result.place.indices;
      if (own && operand.back == 1 && !accumulated) {
        accumulated = index;
      } else if (streamed(operand.holder) || buffers_.buffers[operand.holder].written ||
                 (loops::mentions(operand, order_.loops.back()) && loops::mentions(operand, order_.loops.end()[-2]))) {
        return std::nullopt;
      }
    }
    return accumulated;
  }

  void find_chain(const loops::Call& call, const Nest& nest, const InteriorSearch& search, int position) {
    const bool plain = order_.shared == 1 && order_.loops.size() >= 3 &&
                       std::reduce(order_.wave.begin(), order_.wave.end()) == 1 && nest.filter == Expr::always() &&
                       nest.stride == 1 && !order_.ordered[placed_.stage->dominant] &&
                       std::ranges::all_of(storage_.streams, &Stream::loads_afterwards) &&
                       std::ranges::none_of(storage_.buffers, &cnc::BufferPlan::turns);
    const std::optional<int> read = plain ? accumulated_read(call) : std::nullopt;
    const std::optional<isl::basic_set> interior = search.convex_interior();
    if (!read || !interior) return;
    const int row = order_.loops.end()[-2];
    const int column = order_.loops.back();
    kernel_.chain = {.nest = position,
                     .read = *read,
                     .whole_plane = nests_.holds_plane(*interior),
                     .rows = {variables_.lo(row), variables_.hi(row)},
                     .columns = {variables_.lo(column), variables_.hi(column)},
                     .cuts_rows = can_cut(row),
                     .cuts_columns = can_cut(column)};
    for (auto axis = order_.loops.begin() + 1; axis != order_.loops.end(); ++axis)
      kernel_.chain->plane.push_back(whole_range(*axis));
  }

  const ir::Graph& graph_;
  const PlacedStage& placed_;
  const StageBuffers& buffers_;
  const LoopOrder& order_;
  const Storage& storage_;
  const Dataflow& flow_;
  KernelVariables variables_;
  NestBuilder nests_;
  loops::Kernel kernel_;
};

}  // namespace

loops::Kernel lower(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed,
                    const StageBuffers& buffers, const LoopOrder& order, const Storage& storage) {
  return Lowering(model, flow, placed, buffers, order, storage).run();
}

}  // namespace cncc::passes
