#include "poly/port_copies.hpp"

#include <algorithm>

#include "ir/expressions.hpp"
#include "poly/within_budget.hpp"

namespace cncc::poly {
namespace {

using ir::Expr;

// Where the cells of the item `from` are found instead. The variables of `to` are the indices of `from`.
struct Renaming {
  int from = 0;
  ir::Reference to;

  // Nothing if a range or a border would move.
  [[nodiscard]] std::optional<ir::Reference> operator()(const ir::Reference& reference) const {
    std::vector<Expr> indices(reference.keys.size());
    std::ranges::transform(reference.keys, indices.begin(), &ir::Key::first);
    ir::Reference result = ir::substitute(to, {}, indices);
    result.range = reference.range;
    std::ptrdiff_t previous = -1;
    for (int index = 0; index < std::ssize(reference.keys); ++index) {
      if (!reference.keys[index].last && !reference.keys[index].border) continue;
      const Expr own = ir::variable(index);
      const auto follows = [&](const ir::Key& key) { return ir::mentions(key.first, own); };
      const std::ptrdiff_t place = std::ranges::find(to.keys, own, &ir::Key::first) - to.keys.begin();
      if (place == std::ssize(to.keys) || place < previous || std::ranges::count_if(to.keys, follows) > 1)
        return std::nullopt;
      result.keys[previous = place] = reference.keys[index];
    }
    return result;
  }
};

// Solves the keys of one side of a port for its tag, and puts that into the other side.
std::optional<Renaming> renaming_between(const ir::Reference& from, const ir::Reference& to, int variables) {
  std::vector<Expr> tag;
  for (int index = 0; index < std::ssize(from.keys) && std::ssize(tag) < variables; ++index) {
    const Expr& key = from.keys[index].first;
    const Expr rest = ir::subtract(key, ir::variable(static_cast<int>(tag.size())));
    bool is_solved = true;
    for (auto later = static_cast<int>(tag.size()); later < variables; ++later)
      is_solved = is_solved && !ir::mentions(rest, ir::variable(later));
    if (is_solved) tag.push_back(ir::subtract(ir::variable(index), ir::substitute(rest, {}, tag)));
  }
  if (std::ssize(tag) < variables) return std::nullopt;
  return Renaming{from.item, ir::substitute(to, {}, tag)};
}

// Dropping a copy changes neither the domain of a step nor the cells of an item that stays, so one model serves for
// all.
class CopyRemover {
 public:
  explicit CopyRemover(const Model& model) : model_(model), graph_(model.graph()), dropped_(graph_.steps.size()) {}

  std::optional<ir::Graph> run() {
    for (int step = 0; step < std::ssize(graph_.steps); ++step) {
      if (!graph_.steps[step].copies || is_directed(step)) continue;
      within_budget(model_.context().ctx(), step_budget, model_.graph().steps[step],
                    [&] { dropped_[step] = drops(step); });
    }
    if (std::ranges::count(dropped_, true) == 0) return std::nullopt;
    erase_dropped();
    return std::move(graph_);
  }

 private:
  [[nodiscard]] bool is_directed(int step) const {
    return std::ranges::count(graph_.tiles, step, &ir::TileDirective::step) > 0 ||
           std::ranges::count(graph_.places, step, &ir::PlaceDirective::step) > 0;
  }

  [[nodiscard]] bool can_vanish(int item) const {
    const auto names_it = [&](const std::optional<ir::Reference>& reference) {
      return reference && reference->item == item;
    };
    const auto has_block = [&](const ir::CoarseStep& coarse) {
      return std::ranges::any_of(coarse.blocks,
                                 [&](const auto& block) { return names_it(block.source) || names_it(block.target); });
    };
    return graph_.items[item].reduction == ir::Reduction::none &&
           std::ranges::none_of(graph_.coarse_steps, has_block) &&
           std::ranges::none_of(graph_.inputs, names_it, &ir::Array::reference);
  }

  [[nodiscard]] bool has_other_writer(int item, int port) const {
    const auto writes_it = [&](const ir::Write& write) { return write.reference.item == item; };
    for (int step = 0; step < std::ssize(graph_.steps); ++step) {
      if (step != port && !dropped_[step] && std::ranges::any_of(graph_.steps[step].writes, writes_it)) return true;
    }
    return false;
  }

  bool drops(int port) {
    const ir::Reference source = graph_.steps[port].reads[0].choices[0].reference;
    const ir::Reference target = graph_.steps[port].writes[0].reference;
    const int variables = static_cast<int>(graph_.steps[port].variables.size());
    if (source.item == target.item || ir::has_border(source) ||
        graph_.items[source.item].type.text != graph_.items[target.item].type.text) {
      return false;
    }
    const isl::set copied = model_.step(port).domain.apply(model_.access(source, variables));
    if (!copied.is_subset(model_.produced(source.item))) return false;

    const auto renames = [&](const ir::Reference& from, const ir::Reference& to) {
      const std::optional<Renaming> renaming =
          can_vanish(from.item) ? renaming_between(from, to, variables) : std::nullopt;
      return renaming && rename(*renaming, port);
    };
    if (!has_other_writer(target.item, port) && renames(target, source)) return true;
    return graph_.items[target.item].reduction == ir::Reduction::none &&
           model_.produced(source.item).is_subset(copied) && renames(source, target);
  }

  // Changes all references to the item, or none.
  bool rename(const Renaming& renaming, int port) {
    const isl::map moved = model_.access(renaming.to, graph_.items[renaming.from].dimensions);
    const isl::set strangers =
        model_.produced(renaming.to.item).apply(moved.reverse()).subtract(model_.produced(renaming.from));
    std::vector<std::pair<ir::Reference*, ir::Reference>> changes;
    bool is_sound = true;
    const auto change = [&](ir::Reference& reference, const isl::set* readers) {
      if (reference.item != renaming.from || !is_sound) return;
      const std::optional<ir::Reference> renamed = renaming(reference);
      is_sound =
          renamed &&
          (readers == nullptr ||
           readers->apply(model_.access(reference, static_cast<int>(readers->tuple_dim()))).is_disjoint(strangers));
      if (renamed) changes.emplace_back(&reference, *renamed);
    };
    for (int step = 0; step < std::ssize(graph_.steps); ++step) {
      if (step == port || dropped_[step]) continue;
      for (ir::Read& read : graph_.steps[step].reads) {
        for (ir::Choice& choice : read.choices) change(choice.reference, &model_.step(step).domain);
      }
      for (ir::Write& write : graph_.steps[step].writes) change(write.reference, nullptr);
    }
    const isl::set caller = isl::set::universe(model_.space(0)).intersect_params(model_.context());
    for (ir::Array& output : graph_.outputs) change(output.reference, &caller);
    if (!is_sound) return false;
    for (auto& [reference, renamed] : changes) *reference = std::move(renamed);
    return true;
  }

  void erase_dropped() {
    const auto renumber = [&](int& step) {
      step -= static_cast<int>(std::count(dropped_.begin(), dropped_.begin() + step, true));
    };
    for (ir::TileDirective& tile : graph_.tiles) renumber(tile.step);
    for (ir::PlaceDirective& place : graph_.places) renumber(place.step);
    for (ir::CoarseStep& coarse : graph_.coarse_steps) renumber(coarse.step);
    if (graph_.stop) renumber(graph_.stop->step);
    for (auto step = std::ssize(dropped_); step-- > 0;) {
      if (dropped_[step]) graph_.steps.erase(graph_.steps.begin() + step);
    }
  }

  const Model& model_;
  ir::Graph graph_;
  std::vector<bool> dropped_;  // For each step.
};

}  // namespace

std::optional<ir::Graph> without_port_copies(const Model& model) {
  if (std::ranges::none_of(model.graph().steps, &ir::Step::copies)) return std::nullopt;
  return CopyRemover(model).run();
}

}  // namespace cncc::poly
