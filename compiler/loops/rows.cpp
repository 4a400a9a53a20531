// The rewrites of innermost loops.
#include <algorithm>

#include "ir/expressions.hpp"
#include "loops/check.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {
namespace {

constexpr Index strip_rows = 8;  // Enough to hide an addition's latency, and few enough for the prefetcher to follow.

Expr iterations(const Loop& loop) {
  const Expr span = ir::floor_div(ir::subtract(loop.range.last, loop.range.first), loop.stride);
  return ir::max(ir::add(span, Expr::constant(1)), Expr::constant(0));
}

// Gives `value` a name, unless it is as short as one.
Expr named(Kernel& kernel, std::string_view name, const Expr& value, Nodes& nodes) {
  if (value.operands.empty()) return value;
  const int variable = kernel.add_variable(name);
  nodes.push_back({Let{variable, value}});
  return ir::variable(variable);
}

// A plain store whose row is a row of memory.
std::optional<Place> store_to_align(const Kernel& kernel, const Call& call, int variable) {
  for (const Write& write : call.writes) {
    for (const std::vector<Store>& stores : write.cells) {
      if (stores.empty() || stores[0].condition != Expr::always()) continue;
      const Place& place = stores[0].place;
      if (place.kind != Place::Kind::local && runs_along_memory(kernel, place, variable)) return place;
    }
  }
  return std::nullopt;
}

// Scratch has room for every cell that a read names, and a load with no test lets a whole border run in vectors.
void load_planes_eagerly(Call& call) {
  for (Read& read : call.reads) {
    for (Load& load : read.cells) {
      for (Load::Choice& choice : load.choices)
        choice.eager = choice.place.kind == Place::Kind::plane && choice.condition != Expr::always();
    }
  }
}

void privatise(Kernel& kernel, Call& call, VectorRow& row) {
  for (Write& write : call.writes) {
    for (std::vector<Store>& stores : write.cells) {
      for (Store& store : stores) {
        if (!kernel.buffer_of(store.place).combines || mentions(store.place, row.range.variable)) continue;
        const int local = kernel.add_local("total", Local::Kind::total, store.place.holder);
        row.totals.push_back({local, store.place});
        store.place = {Place::Kind::local, local, {ir::variable(row.lane)}};
      }
    }
  }
}

}  // namespace

void interleave(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) -> Nodes {
    Loop* const outer = node.as<Loop>();
    Loop* const row = outer != nullptr && outer->body.size() == 1 ? outer->body[0].as<Loop>() : nullptr;
    if (row == nullptr || !row->crosses_rows || row->kind != Loop::Kind::independent || row->stride != 1 ||
        mentions(row->range.first, outer->range.variable) || mentions(row->range.last, outer->range.variable)) {
      return {std::move(node)};
    }
    Loop strips{.range = {kernel.add_variable("strip"), row->range.first, row->range.last}, .stride = strip_rows};
    row->range.first = ir::variable(strips.range.variable);
    row->range.last = ir::min(ir::add(row->range.first, Expr::constant(strip_rows - 1)), row->range.last);
    row->kind = Loop::Kind::serial;
    strips.body.push_back(std::move(node));
    return {{std::move(strips)}};
  });
}

void count_steps(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) -> Nodes {
    if (const Call* call = node.as<Call>(); call != nullptr && call->counted)
      return {{Count{Expr::constant(1)}}, std::move(node)};
    Loop* const loop = node.as<Loop>();
    const Count* count = loop != nullptr && loop->body.size() == 2 ? loop->body[0].as<Count>() : nullptr;
    if (count == nullptr || loop->body[1].as<Call>() == nullptr) return {std::move(node)};

    Nodes nodes;
    loop->body.erase(loop->body.begin());
    loop->range.first = named(kernel, "first", loop->range.first, nodes);
    loop->range.last = named(kernel, "last", loop->range.last, nodes);
    nodes.push_back({Count{iterations(*loop)}});
    nodes.push_back(std::move(node));
    return nodes;
  });
}

void peel_borders(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) -> Nodes {
    Loop* const loop = node.as<Loop>();
    if (loop == nullptr || !loop->interior) return {std::move(node)};

    Nodes nodes;
    SplitRow row{.range = {loop->range.variable, named(kernel, "first", loop->range.first, nodes),
                           named(kernel, "last", loop->range.last, nodes)},
                 .stride = loop->stride,
                 .independent = loop->kind == Loop::Kind::independent && loop->stride == 1,
                 .border = loop->body};
    row.interior = {loop->interior->guard,
                    named(kernel, "inner_first", ir::max(loop->interior->first, row.range.first), nodes),
                    named(kernel, "inner_last", ir::min(loop->interior->last, row.range.last), nodes)};
    if (row.independent) for_each_call(row.border, load_planes_eagerly);
    loop->range = {row.range.variable, row.interior.first, row.interior.last};
    loop->interior.reset();
    for_each_call(loop->body, take_usual_choices);
    row.inside.push_back(std::move(node));
    nodes.push_back({std::move(row)});
    return nodes;
  });
}

void hoist_loads(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) -> Nodes {
    Call* const call = call_in_lanes(node);
    if (call == nullptr) return {std::move(node)};

    const Range range = node.as<Loop>()->range;
    If row{.condition = ir::less_equal(range.first, range.last), .likely = true};
    for (Read& read : call->reads) {
      for (Load& load : read.cells) {
        if (load.choices.size() != 1) continue;
        const Expr& condition = load.choices[0].condition;
        Place& place = load.choices[0].place;
        if (mentions(condition, range.variable) || mentions(place, range.variable)) continue;
        const int local = kernel.add_local("held", Local::Kind::held, place.holder);
        row.body.push_back({Hold{local, condition, std::exchange(place, {Place::Kind::local, local, {}})}});
      }
    }
    if (row.body.empty()) return {std::move(node)};
    row.body.push_back(std::move(node));
    return {{std::move(row)}};
  });
}

void vectorise(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) -> Nodes {
    Loop* const loop = node.as<Loop>();
    Call* const call = loop != nullptr ? only_call(loop->body) : nullptr;
    if (call == nullptr) return {std::move(node)};
    // The C++ compiler makes many copies of a row with an unbounded view, and a vector row would triple them.
    const bool along_memory =
        loop->stride == 1 && !has_unbounded_read(*call) && store_to_align(kernel, *call, loop->range.variable);
    if (loop->kind != Loop::Kind::reducing && (loop->kind != Loop::Kind::independent || !along_memory))
      return {std::move(node)};

    VectorRow row{.range = loop->range,
                  .stride = loop->stride,
                  .lane = kernel.add_variable("lane"),
                  .fresh = kernel.add_variable("fresh"),
                  .aligned = along_memory ? store_to_align(kernel, *call, loop->range.variable) : std::nullopt};
    privatise(kernel, *call, row);
    call->fresh = row.fresh;
    row.body = std::move(loop->body);
    return {{std::move(row)}};
  });
}

void optimise(Kernel& kernel, std::string_view last) {
  check(kernel, lowered);
  for (const auto* next = rewrites.begin(); last != lowered && next != rewrites.end(); ++next) {
    next->run(kernel);
    check(kernel, next->name);
    if (next->name == last) break;
  }
}

}  // namespace cncc::loops
