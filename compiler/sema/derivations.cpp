// Lowers the `let` and `require` statements that hold C++, each after those whose names it mentions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/expressions.hpp"
#include "sema/unit.hpp"
#include "support/limits.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::sema {
namespace {

class DerivationOrder {
 public:
  explicit DerivationOrder(Unit& unit) : unit_(unit), graph_(unit.graph) {
    for (const syntax::Derived& derived : unit.file.derived) lets_.emplace(derived.name.text, Let{&derived});
    for (const ir::Scope::Integer& integer : graph_.scopes[0].integers) {
      for (int size = 0; size < std::ssize(graph_.sizes); ++size) {
        if (graph_.sizes[size].is_derived && ir::mentions(integer.value, ir::size(size)))
          sizes_in_.emplace(integer.name, graph_.sizes[size].name);
      }
    }
  }

  // A check may guard a `let`, as against a division by zero, so those that need no `let` come first.
  void run() {
    for (const bool early : {true, false}) {
      for (const syntax::Check& check : unit_.file.checks) {
        if (needed_by(check.code).empty() != early) continue;
        for (Let* let : needed_by(check.code)) add(*let, 0);
        graph_.derivations.push_back(
            {.code = unit_.values.code(check.code), .message = check.message.text, .range = check.code.range});
      }
    }
    for (const syntax::Derived& derived : unit_.file.derived) add(lets_.at(derived.name.text), 0);
  }

 private:
  struct Let {
    enum class State { waiting, open, done };

    const syntax::Derived* source = nullptr;
    State state = State::waiting;
  };

  std::vector<Let*> needed_by(const syntax::Text& code) {
    std::vector<Let*> needed;
    const auto need = [&](std::string_view name) {
      if (const auto let = lets_.find(name); let != lets_.end()) needed.push_back(&let->second);
    };
    for (const std::string_view token : syntax::unqualified_tokens(code.text)) {
      need(token);
      for (auto [size, end] = sizes_in_.equal_range(token); size != end; ++size) need(size->second);
    }
    return needed;
  }

  void add(Let& let, std::size_t depth) {
    const Let::State state = std::exchange(let.state, Let::State::done);
    if (state == Let::State::done) return;
    const auto& [name, type, code] = *let.source;
    if (state == Let::State::open) {
      unit_.diagnostics.report(Code::bad_constant, name.range, fmt::format("'{}' depends on itself", name.text));
      return;
    }
    if (depth > limits::nesting) {
      unit_.diagnostics.report(Code::limit, name.range,
                               fmt::format("more than {} values wait for later ones", limits::nesting));
      return;
    }
    let.state = Let::State::open;
    for (Let* other : needed_by(code)) add(*other, depth + 1);
    let.state = Let::State::done;
    const auto position = [&](const auto& all) {
      const auto is_it = [&](const auto& each) { return each.name == let.source->name.text; };
      return static_cast<int>(std::ranges::find_if(all, is_it) - all.begin());
    };
    graph_.derivations.push_back({.kind = type ? ir::Derivation::Kind::value : ir::Derivation::Kind::size,
                                  .target = type ? position(graph_.typed_parameters) : position(graph_.sizes),
                                  .code = unit_.values.code(code),
                                  .range = code.range});
  }

  Unit& unit_;
  ir::Graph& graph_;
  std::map<std::string, Let, std::less<>> lets_;
  std::multimap<std::string, std::string, std::less<>> sizes_in_;  // The derived sizes in each named expression.
};

}  // namespace

void lower_derivations(Unit& unit) { DerivationOrder(unit).run(); }

}  // namespace cncc::sema
