#include "loops/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace cncc::loops {
namespace {

// A copy is a scope: what it defines ends with it.
class Checker {
 public:
  Checker(const Kernel& kernel, std::string_view pass) : kernel_(&kernel), pass_(pass) {
    for (const Kernel::Given& given : kernel.given) define(given.variable);
  }

  void check(const Nodes& nodes) const {
    Checker scope = *this;
    for (const Node& node : nodes) std::visit([&](const auto& each) { scope.visit(each); }, node.value);
  }

 private:
  void require(bool holds, std::string_view fault) const {
    if (!holds) throw std::logic_error(fmt::format("the loop IR is malformed after `{}`: {}", pass_, fault));
  }

  void define(int variable) {
    require(variable >= 0 && variable < std::ssize(kernel_->variables), "a variable has no name");
    require(std::ranges::count(variables_, variable) == 0, kernel_->variables[variable] + " is defined twice");
    variables_.push_back(variable);
  }

  void use(int variable) const {
    if (std::ranges::count(variables_, variable) > 0) return;
    const bool named = variable >= 0 && variable < std::ssize(kernel_->variables);
    require(false, (named ? kernel_->variables[variable] : "a variable") + " is used where it is not defined");
  }

  void use(const Expr& expr) const {
    if (expr.op == Expr::Op::variable) use(static_cast<int>(expr.value));
    for (const Expr& operand : expr.operands) use(operand);
  }

  void use_buffer(int buffer) const {
    require(buffer >= 0 && buffer < std::ssize(kernel_->buffers), "there is no such buffer");
  }

  void use(const Place& place) const {
    for (const Expr& index : place.indices) use(index);
    if (place.kind == Place::Kind::local) {
      require(std::ranges::count(locals_, place.holder) > 0, "a local is used where it is not defined");
      return;
    }
    use_buffer(place.holder);
    const Buffer& buffer = kernel_->buffers[place.holder];
    require(std::ssize(place.indices) == buffer.rank && (place.kind == Place::Kind::plane) == buffer.folded,
            "a place does not fit " + buffer.name);
  }

  void use(const Interior& interior) const {
    for (const Expr* expr : {&interior.guard, &interior.first, &interior.last}) use(*expr);
  }

  [[nodiscard]] Checker inside(const Range& range) const {
    use(range.first);
    use(range.last);
    Checker scope = *this;
    scope.define(range.variable);
    return scope;
  }

  void visit(const Call& call) const {
    for (const Expr& part : call.tag) use(part);
    for (const std::optional<int>& flag : {call.small, call.fresh, call.faulty}) {
      if (flag) use(*flag);
    }
    for (const Read& read : call.reads) {
      if (read.buffer) use_buffer(*read.buffer);
      for (const Load& load : read.cells) {
        require(load.falls_back || !load.choices.empty(), "a load has no value");
        for (const Load::Choice& choice : load.choices) {
          use(choice.condition);
          use(choice.place);
        }
      }
    }
    for (const Write& write : call.writes) {
      if (write.buffer) use_buffer(*write.buffer);
      for (const std::vector<Store>& stores : write.cells) std::ranges::for_each(stores, [&](auto& s) { visit(s); });
    }
  }

  void visit(const Store& store) const {
    use(store.condition);
    use(store.place);
    const bool collides = lanes_ && store.place.kind != Place::Kind::local && !mentions(store.place, *lanes_);
    require(!collides || !kernel_->buffer_of(store.place).combines, "independent iterations update one value");
  }

  void visit(const Loop& loop) const {
    require(loop.stride >= 1, "a loop does not advance");
    if (loop.interior) use(*loop.interior);
    Checker scope = inside(loop.range);
    if (loop.kind == Loop::Kind::independent) scope.lanes_ = loop.range.variable;
    scope.check(loop.body);
  }

  void visit(const VectorRow& row) const {
    Checker around = row.group ? inside(row.group->rows) : *this;
    if (row.group) {
      for (const Hold& hold : row.group->holds) around.visit(hold);
      for (const VectorRow::Total& column : row.group->columns) {
        inside(row.range).use(column.place);
        around.locals_.push_back(column.local);
      }
      use(row.range.first);
      use(row.range.last);
    }
    Checker scope = around.inside(row.range);
    if (row.aligned) scope.use(*row.aligned);
    for (const Place& place : row.ahead) scope.use(place);
    if (row.small) {
      for (const VectorRow::SmallBytes::Stretch& stretch : row.small->stretches) around.use(stretch.start);
      scope.define(row.small->flag);
    }
    scope.define(row.lane);
    scope.define(row.fresh);
    scope.lanes_ = row.range.variable;
    for (const VectorRow::Total& total : row.totals) {
      around.use(total.place);
      scope.locals_.push_back(total.local);
    }
    scope.check(row.body);
  }

  void visit(const SplitRow& row) const {
    use(row.interior);
    Checker scope = inside(row.range);
    if (row.independent) scope.lanes_ = row.range.variable;
    scope.check(row.border);
    check(row.inside);
  }

  void visit(const Retry& retry) const {
    Checker attempt = *this;
    attempt.define(retry.faulty);
    attempt.check(retry.attempt);
    (retry.variable ? inside({*retry.variable, {}, {}}) : *this).check(retry.again);
  }

  void visit(const Let& let) {
    use(let.value);
    define(let.variable);
    if (lanes_ && mentions(let.value, *lanes_)) lanes_ = let.variable;
  }

  void visit(const Hold& hold) {
    use(hold.condition);
    use(hold.from);
    locals_.push_back(hold.local);
  }

  void visit(const If& test) const {
    use(test.condition);
    check(test.body);
  }

  void visit(const Count& count) const {
    use(count.steps);
    for (const Range& range : count.times) {
      use(range.first);
      use(range.last);
    }
  }

  void visit(const Move& move) const {
    use_buffer(move.buffer);
    require(kernel_->buffers[move.buffer].folded, "a buffer that is not folded has no planes to move");
    use(move.wave);
  }

  void visit(const Accumulate& block) const {
    inside(block.rows).inside(block.columns).use(block.values);
    Checker scope = inside(block.waves).inside(block.rows).inside(block.columns);
    for (const Accumulate::Operand& operand : block.packed) {
      inside(block.waves).inside(block.columns).use(operand.from);
      scope.locals_.push_back(operand.local);
    }
    for (const Accumulate::Operand& operand : block.shared) {
      inside(block.waves).inside(block.rows).use(operand.from);
      scope.locals_.push_back(operand.local);
    }
    scope.locals_.push_back(block.value);
    scope.define(block.slot);
    scope.define(block.lane);
    scope.visit(block.call);
    check(block.otherwise);
  }

  void visit(const Parts& parts) const {
    const Checker plane = inside(parts.waves);
    for (const Expr* content : {&parts.mixed, &parts.occupied, &parts.whole}) plane.use(*content);
    plane.check(parts.plane);
    Checker scope = *this;
    for (const int variable : {parts.part_waves.lo, parts.part_waves.hi, parts.end}) scope.define(variable);
    scope.check(parts.accumulation);
    scope.check(parts.moves);
  }

  const Kernel* kernel_;
  std::string_view pass_;
  std::vector<int> variables_;
  std::vector<int> locals_;
  std::optional<int> lanes_;  // The variable of the enclosing independent loop.
};

}  // namespace

void check(const Kernel& kernel, std::string_view pass) { Checker(kernel, pass).check(kernel.body); }

}  // namespace cncc::loops
