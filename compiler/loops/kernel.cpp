#include "loops/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "ir/expressions.hpp"

namespace cncc::loops {
namespace {

// `t + i` becomes t_plus_i.
std::string identifier(std::string_view text) {
  std::string name;
  const auto separate = [&] {
    if (!name.empty() && name.back() != '_') name += '_';
  };
  for (const char character : text) {
    if (std::isalnum(static_cast<unsigned char>(character)) != 0) {
      name += character;
      continue;
    }
    separate();
    if (character == '+' || character == '-') name += character == '+' ? "plus_" : "minus_";
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

}  // namespace

std::string Kernel::unused_name(std::string_view name) const {
  const auto taken = [&](const std::string& candidate) {
    return std::ranges::count(variables, candidate) + std::ranges::count(buffers, candidate, &Buffer::name) +
               std::ranges::count(locals, candidate, &Local::name) >
           0;
  };
  const std::string stem = identifier(name);
  std::string candidate = stem;
  for (int number = 2; taken(candidate); ++number) candidate = fmt::format("{}_{}", stem, number);
  return candidate;
}

int Kernel::add_variable(std::string_view name) {
  variables.push_back(unused_name(name));
  return static_cast<int>(variables.size()) - 1;
}

int Kernel::add_local(std::string_view name, Local::Kind kind, int buffer) {
  locals.push_back({unused_name(name), kind, buffer});
  return static_cast<int>(locals.size()) - 1;
}

std::vector<Nodes*> children(Node& node) {
  using Lists = std::vector<Nodes*>;
  return std::visit(Overloaded{[](SplitRow& row) { return Lists{&row.border, &row.inside}; },
                               [](Retry& retry) { return Lists{&retry.attempt, &retry.again}; },
                               [](Accumulate& block) { return Lists{&block.otherwise}; },
                               [](Parts& parts) { return Lists{&parts.accumulation, &parts.plane, &parts.moves}; },
                               [](auto& other) {
                                 if constexpr (requires { other.body; }) {
                                   return Lists{&other.body};
                                 } else {
                                   return Lists{};
                                 }
                               }},
                    node.value);
}

void rewrite(Nodes& nodes, const std::function<Nodes(Node)>& change) {
  Nodes changed;
  for (Node& node : nodes) {
    for (Nodes* inner : children(node)) rewrite(*inner, change);
    std::ranges::move(change(std::move(node)), std::back_inserter(changed));
  }
  nodes = std::move(changed);
}

void for_each_call(Nodes& nodes, const std::function<void(Call&)>& visit) {
  for (Node& node : nodes) {
    if (Call* call = node.as<Call>()) visit(*call);
    for (Nodes* inner : children(node)) for_each_call(*inner, visit);
  }
}

Call* only_call(Nodes& nodes) { return nodes.size() == 1 ? nodes.front().as<Call>() : nullptr; }

Call* call_in_lanes(Node& node) {
  Loop* const loop = node.as<Loop>();
  return loop != nullptr && loop->has_lanes() ? only_call(loop->body) : nullptr;
}

bool has_unbounded_read(const Call& call) {
  return std::ranges::any_of(call.reads, [](const Read& read) { return read.cells.empty() && read.extents.empty(); });
}

Store* only_store(Call& call) {
  if (call.writes.size() != 1 || call.writes[0].cells.size() != 1 || call.writes[0].cells[0].size() != 1)
    return nullptr;
  Store& store = call.writes[0].cells[0][0];
  return store.condition == Expr::always() ? &store : nullptr;
}

const Place* certain_place(const Load& load) {
  return load.choices.size() == 1 && load.choices[0].condition == Expr::always() ? &load.choices[0].place : nullptr;
}

void take_usual_choices(Call& call) {
  for (Read& read : call.reads) {
    for (Load& load : read.cells) {
      if (!load.usual) continue;
      load = *load.usual < std::ssize(load.choices) ? Load{{{Expr::always(), load.choices[*load.usual].place}}}
                                                    : Load{.falls_back = true};
    }
  }
}

bool mentions(const Expr& expr, int variable) {
  return (expr.op == Expr::Op::variable && expr.value == variable) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, variable); });
}

bool mentions(const Place& place, int variable) {
  return std::ranges::any_of(place.indices, [&](const Expr& index) { return mentions(index, variable); });
}

bool runs_along_memory(const Kernel& kernel, const Place& place, int variable) {
  const int unit = kernel.buffer_of(place).unit_dimension;
  for (int index = 0; index < std::ssize(place.indices); ++index) {
    const Expr moved = ir::scale(ir::variable(variable), index == unit ? kernel.buffer_of(place).unit_stride : 0);
    if (mentions(ir::subtract(place.indices[index], moved), variable)) return false;
  }
  return unit >= 0;
}

Expr substituted(Expr expr, int variable, const Expr& value) {
  if (expr.op == Expr::Op::variable && expr.value == variable) return value;
  for (Expr& operand : expr.operands) operand = substituted(std::move(operand), variable, value);
  return expr;
}

}  // namespace cncc::loops
