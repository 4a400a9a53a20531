// Finds the loops whose values can stay in registers.
#include <algorithm>

#include "ir/expressions.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {
namespace {

// The place of a read that needs no test.
Place* plain_place(Read& read) {
  if (read.cells.size() != 1 || read.cells[0].choices.size() != 1) return nullptr;
  Load::Choice& choice = read.cells[0].choices[0];
  return choice.condition == Expr::always() ? &choice.place : nullptr;
}

// Points the block's call at locals. `own_read` is the read of the value that it updates, if it has one.
void bind_operands(Kernel& kernel, Accumulate& block, std::optional<int> own_read) {
  Place& stored = only_store(block.call)->place;
  block.values = stored;
  block.value = kernel.add_local("value", Local::Kind::value, stored.holder);
  block.slot = kernel.add_variable("slot");
  block.lane = kernel.add_variable("lane");
  stored = {Place::Kind::local, block.value, {}};
  for (int read = 0; read < std::ssize(block.call.reads); ++read) {
    Place& place = *plain_place(block.call.reads[read]);
    if (read == own_read) {
      place = stored;
      continue;
    }
    const bool packed = mentions(place, block.columns.variable);
    const int local = packed ? kernel.add_local("packed", Local::Kind::packed, place.holder)
                             : kernel.add_local("shared", Local::Kind::shared, place.holder);
    (packed ? block.packed : block.shared).push_back({local, place});
    place = {Place::Kind::local, local, {ir::variable(packed ? block.slot : block.lane)}};
  }
}

Node count_of(const Accumulate& block) { return {Count{Expr::constant(1), {block.waves, block.rows, block.columns}}}; }

Loop* only_loop(Nodes& nodes) {
  Loop* const loop = nodes.size() == 1 ? nodes[0].as<Loop>() : nullptr;
  return loop != nullptr && loop->stride == 1 && !loop->interior ? loop : nullptr;
}

bool is_box(std::initializer_list<const Range*> ranges) {
  return std::ranges::none_of(ranges, [&](const Range* range) {
    return std::ranges::any_of(ranges, [&](const Range* other) {
      return mentions(range->first, other->variable) || mentions(range->last, other->variable);
    });
  });
}

// for wave: for row: for column: sum[row, column] += f(a[wave, row], b[wave, column])
Nodes block_reduction(Kernel& kernel, Node node) {
  Loop* const waves = node.as<Loop>();
  Loop* const rows = waves != nullptr && waves->stride == 1 ? only_loop(waves->body) : nullptr;
  Loop* const columns = rows != nullptr ? only_loop(rows->body) : nullptr;
  Call* const call = columns != nullptr ? only_call(columns->body) : nullptr;
  const Store* const store = call != nullptr ? only_store(*call) : nullptr;
  if (store == nullptr || !kernel.buffer_of(store->place).combines || columns->kind != Loop::Kind::independent ||
      !is_box({&waves->range, &rows->range, &columns->range})) {
    return {std::move(node)};
  }
  const int row = rows->range.variable;
  const int column = columns->range.variable;
  const auto is_operand = [&](Read& read) {
    const Place* const place = plain_place(read);
    return place != nullptr && place->kind == Place::Kind::cell && !(mentions(*place, row) && mentions(*place, column));
  };
  const auto is_row = [&](const Expr& index) {
    return mentions(index, row) && !mentions(ir::subtract(index, ir::variable(row)), row) && !mentions(index, column);
  };
  const std::vector<Expr>& cell = store->place.indices;
  if (mentions(store->place, waves->range.variable) || !runs_along_memory(kernel, store->place, column) ||
      std::ranges::count_if(cell, [&](const Expr& index) { return mentions(index, row); }) != 1 ||
      std::ranges::none_of(cell, is_row) || !std::ranges::all_of(call->reads, is_operand)) {
    return {std::move(node)};
  }

  Accumulate block{.waves = waves->range, .rows = rows->range, .columns = columns->range, .call = *call};
  bind_operands(kernel, block, std::nullopt);
  Nodes nodes;
  if (std::exchange(call->counted, false)) nodes.push_back(count_of(block));
  block.otherwise.push_back(std::move(node));
  nodes.push_back({std::move(block)});
  return nodes;
}

Nodes accumulation_of(Kernel& kernel, const Chain& chain, const Parts& parts, Call call) {
  take_usual_choices(call);
  Accumulate block{
      .waves = {parts.waves.variable, ir::variable(parts.part_waves.lo), ir::variable(parts.part_waves.hi)},
      .rows = chain.plane.end()[-2],
      .columns = chain.plane.back(),
      .call = std::move(call)};
  bind_operands(kernel, block, chain.read);
  Nodes nodes;
  if (block.call.counted) nodes.push_back(count_of(block));
  nodes.push_back({std::move(block)});
  for (auto axis = chain.plane.rbegin() + 2; axis != chain.plane.rend(); ++axis)
    nodes = {{Loop{.range = *axis, .body = std::move(nodes)}}};
  nodes.insert(nodes.begin(), {Move{Move::Kind::select, parts.buffer, ir::variable(parts.part_waves.lo)}});
  return nodes;
}

// The kernel is one loop over waves, which selects its planes, runs one nest for each statement, and moves cells.
void block_chain(Kernel& kernel, const Chain& chain) {
  Loop waves = std::move(*kernel.body.front().as<Loop>());
  Parts parts{.waves = waves.range,
              .part_waves = {kernel.add_variable("first_wave"), kernel.add_variable("last_wave")},
              .rows = chain.rows,
              .columns = chain.columns,
              .end = kernel.add_variable("end"),
              .cuts_rows = chain.cuts_rows,
              .cuts_columns = chain.cuts_columns,
              .mixed = {Expr::Op::any},
              .whole = chain.whole_plane};
  int nest = 0;
  for (Node& node : waves.body) {
    if (Move* move = node.as<Move>(); move != nullptr && move->kind != Move::Kind::select) {
      parts.moves.push_back({Move{move->kind, move->buffer, ir::variable(parts.end)}});
      continue;
    }
    if (If* guarded = node.as<If>(); guarded != nullptr && nest++ != chain.nest) {
      parts.mixed.operands.push_back(guarded->condition);
    } else if (guarded != nullptr) {
      parts.occupied = guarded->condition;
      for_each_call(guarded->body, [&](Call& call) {
        parts.buffer = only_store(call)->place.holder;
        parts.accumulation = accumulation_of(kernel, chain, parts, call);
      });
    }
    parts.plane.push_back(std::move(node));
  }
  kernel.body = {{std::move(parts)}};
}

}  // namespace

void block_registers(Kernel& kernel) {
  if (const std::optional<Chain> chain = std::exchange(kernel.chain, std::nullopt)) {
    block_chain(kernel, *chain);
    return;
  }
  rewrite(kernel.body, [&](Node node) { return block_reduction(kernel, std::move(node)); });
}

}  // namespace cncc::loops
