#include "loops/print.hpp"

#include <fmt/format.h>

#include <array>

#include "ir/print.hpp"

namespace cncc::loops {
namespace {

class TreePrinter {
 public:
  TreePrinter(const ir::Graph& graph, const std::vector<std::string>& actions, const Kernel& kernel)
      : graph_(graph), actions_(actions), kernel_(kernel) {}

  std::string run() {
    nested(kernel_.body);
    return text_;
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void nested(const Nodes& nodes) {
    ++depth_;
    for (const Node& node : nodes) std::visit([&](const auto& each) { visit(each); }, node.value);
    --depth_;
  }

  void section(std::string_view head, const Nodes& nodes) {
    if (nodes.empty()) return;
    line("{}", head);
    nested(nodes);
  }

  [[nodiscard]] const std::string& name(int variable) const { return kernel_.variables[variable]; }
  [[nodiscard]] std::string text(const Expr& expr) const { return ir::to_string(graph_, expr, kernel_.variables); }

  [[nodiscard]] std::string text(const std::vector<Expr>& exprs) const {
    std::string all;
    for (const Expr& expr : exprs) all += (all.empty() ? "" : ", ") + text(expr);
    return all;
  }

  [[nodiscard]] std::string text(const Range& range, Index stride = 1) const {
    return fmt::format("{} in {}..{}{}", name(range.variable), text(range.first), text(range.last),
                       stride > 1 ? fmt::format(" by {}", stride) : "");
  }

  [[nodiscard]] std::string text(const Place& place) const {
    const bool local = place.kind == Place::Kind::local;
    if (local && place.indices.empty()) return kernel_.locals[place.holder].name;
    return fmt::format("{}{}[{}]", local ? kernel_.locals[place.holder].name : kernel_.buffers[place.holder].name,
                       place.kind == Place::Kind::plane ? fmt::format(".back({})", place.back) : "",
                       text(place.indices));
  }

  [[nodiscard]] std::string when(const Expr& condition) const {
    return condition == Expr::always() ? "" : " if " + text(condition);
  }

  [[nodiscard]] std::string text(const Load& load) const {
    std::string all;
    for (const Load::Choice& choice : load.choices) {
      all += text(choice.place) + when(choice.condition);
      if (choice.condition == Expr::always() || (!load.falls_back && &choice == &load.choices.back())) return all;
      all += " else ";
    }
    return all + "the fallback";
  }

  void visit(const Call& call) {
    line("call ({}{}{}){}{}", actions_[call.action], call.tag.empty() ? "" : " : ", text(call.tag),
         call.fresh ? " if " + name(*call.fresh) : "", call.faulty ? ", noting faults in " + name(*call.faulty) : "");
    for (const Read& read : call.reads) {
      for (const Load& load : read.cells) line("  load {}", text(load));
      if (read.buffer) line("  view {}", kernel_.buffers[*read.buffer].name);
    }
    for (const Write& write : call.writes) {
      for (const std::vector<Store>& stores : write.cells) {
        for (const Store& store : stores) {
          line("  {} {}{}{}", kernel_.buffer_of(store.place).combines ? "combine into" : "store", text(store.place),
               when(store.condition), store.if_wanted ? ", where it is wanted" : "");
        }
      }
      if (write.buffer)
        line("  {} {}", kernel_.buffers[*write.buffer].scatters ? "scatter into" : "store a range of",
             kernel_.buffers[*write.buffer].name);
    }
  }

  void visit(const Loop& loop) {
    constexpr std::array kinds{"for", "descending for", "independent for", "reducing for"};
    line("{} {}", kinds.at(static_cast<int>(loop.kind)), text(loop.range, loop.stride));
    nested(loop.body);
  }

  void visit(const VectorRow& row) {
    if (!row.group) {
      visit_row(row);
      return;
    }
    line("side by side for {}", text(row.group->rows));
    ++depth_;
    for (const Hold& hold : row.group->holds) visit(hold);
    for (const VectorRow::Total& column : row.group->columns)
      line("{} stands for {}", kernel_.locals[column.local].name, text(column.place));
    visit_row(row);
    --depth_;
  }

  void visit_row(const VectorRow& row) {
    line("vector for {}{}", text(row.range, row.stride), row.aligned ? ", aligned to " + text(*row.aligned) : "");
    if (row.small) line("  with a copy for bytes of at most {}", row.small->limit);
    for (const Place& place : row.ahead) line("  prefetch {}", text(place));
    nested(row.body);
    for (const VectorRow::Total& total : row.totals)
      line("combine {} into {}", kernel_.locals[total.local].name, text(total.place));
  }

  void visit(const SplitRow& row) {
    section(fmt::format("border for {}", text(row.range, row.stride)), row.border);
    section(
        fmt::format("interior {}..{}{}", text(row.interior.first), text(row.interior.last), when(row.interior.guard)),
        row.inside);
  }

  void visit(const Retry& retry) {
    section("attempt", retry.attempt);
    section(retry.variable ? fmt::format("on a fault, with {} = {}", name(*retry.variable), name(retry.faulty))
                           : "on a fault",
            retry.again);
  }

  void visit(const Let& let) { line("let {} = {}", name(let.variable), text(let.value)); }
  void visit(const Hold& hold) {
    line("let {} = {}{}", kernel_.locals[hold.local].name, text(hold.from), when(hold.condition));
  }
  void visit(const If& test) { section("if " + text(test.condition), test.body); }

  void visit(const Count& count) {
    std::string times;
    for (const Range& range : count.times) times += " for " + text(range);
    line("count {}{}", text(count.steps), times);
  }

  void visit(const Move& move) {
    constexpr std::array kinds{"select", "load", "store"};
    line("{} plane {} of {}", kinds.at(static_cast<int>(move.kind)), text(move.wave),
         kernel_.buffers[move.buffer].name);
  }

  void visit(const Accumulate& block) {
    line("accumulate {} over {}, for {}, {}", text(block.values), text(block.waves), text(block.rows),
         text(block.columns));
    for (const auto* operands : {&block.packed, &block.shared}) {
      for (const Accumulate::Operand& operand : *operands)
        line("  let {} = {}", kernel_.locals[operand.local].name, text(operand.from));
    }
    nested({{block.call}});
    section("or, without registers", block.otherwise);
  }

  void visit(const Parts& parts) {
    section(fmt::format("for each part of {} that only accumulates", text(parts.waves)), parts.accumulation);
    section("for each wave of any other part", parts.plane);
    section("where planes move", parts.moves);
  }

  const ir::Graph& graph_;
  const std::vector<std::string>& actions_;
  const Kernel& kernel_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace

std::string to_string(const ir::Graph& graph, const std::vector<std::string>& actions, const Kernel& kernel) {
  return TreePrinter(graph, actions, kernel).run();
}

}  // namespace cncc::loops
