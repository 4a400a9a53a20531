#include "poly/segments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/expressions.hpp"
#include "poly/export.hpp"
#include "poly/steadiness.hpp"
#include "poly/stop.hpp"

namespace cncc::poly {
namespace {

using ir::Expr;

Expr is(const Expr& value, Index number) { return ir::equal(value, Expr::constant(number)); }

// The tightest bounds that the piece's own constraints put on one index.
ir::Key bounds_of(const isl::basic_set& piece, int dimension) {
  const int dimensions = static_cast<int>(piece.tuple_dim());
  const cnc::Polytope line =
      to_polytope(shadow(shadow(piece, 0, dimension), dimension + 1, dimensions - dimension - 1));
  std::optional<Expr> first;
  std::optional<Expr> last;
  const auto add = [&](AffineRow row, Index sign) {
    const Index factor = sign * std::exchange(row[dimension], 0);
    const Expr rest = ir::scale(to_expr(row, line.variables), sign);
    if (factor > 0) {
      const Expr bound = ir::floor_div(ir::subtract(Expr::constant(factor - 1), rest), factor);
      first = first ? ir::max(*first, bound) : bound;
    } else if (factor < 0) {
      const Expr bound = ir::floor_div(rest, -factor);
      last = last ? ir::min(*last, bound) : bound;
    }
  };
  for (const AffineRow& row : line.equalities) {
    if (row[dimension] == 0) continue;
    add(row, row[dimension] > 0 ? -1 : 1);
    return {last.value()};
  }
  for (const AffineRow& row : line.inequalities) add(row, 1);
  return {first.value(), last};
}

class Segmenter {
 public:
  explicit Segmenter(const Model& model)
      : isl_(model.context().ctx()),
        roles_(stop_roles(model)),
        steadiness_(model),
        whole_(model.graph()),
        stop_(whole_.stop.value()),
        size_(ir::size(stop_.size)),
        begin_(ir::size(static_cast<int>(whole_.sizes.size()))),
        final_(ir::size(static_cast<int>(whole_.sizes.size()) + 1)),
        reached_(ir::subtract(begin_, Expr::constant(1))) {
    const SourceRange range = whole_.steps[stop_.step].range;
    stop_.condition = test_condition();
    for (const char* name : {"stop.begin", "stop.final"}) whole_.sizes.push_back({name, std::nullopt, range, true});
    whole_.requirements.push_back({ir::less_equal(reached_, size_), "a segment that goes forwards", range});
    whole_.requirements.push_back({ir::less_equal(final_, Expr::constant(1)), "a flag of 0 or 1", range});
    segment_ = whole_;
  }

  ir::Graph run(bool with_state) {
    stop_.is_segment = true;
    stop_.runs_ahead = roles_.runs_ahead;
    stop_.own_inputs = static_cast<int>(whole_.inputs.size());
    stop_.own_outputs = static_cast<int>(whole_.outputs.size());
    segment_.stop = stop_;
    for (int step = 0; step < std::ssize(whole_.steps); ++step) {
      Expr& domain = segment_.steps[step].domain;
      if (roles_.steps[step] == Role::ending) domain = ir::all({domain, is(final_, 1)});
      if (roles_.steps[step] == Role::lasting && with_state) domain = ir::all({domain, is_new(step)});
    }
    for (ir::Array& output : segment_.outputs) output.among = is(final_, 1);
    add_tests();
    hide_size();
    if (with_state) add_state();
    return std::move(segment_);
  }

 private:
  [[nodiscard]] Expr test_condition() const {
    std::vector<Expr> conditions{stop_.condition};
    for (const ir::Requirement& requirement : whole_.requirements) {
      if (ir::mentions(requirement.condition, size_)) conditions.push_back(requirement.condition);
    }
    return ir::all(conditions);
  }

  // The instances that no earlier segment has run.
  [[nodiscard]] Expr is_new(int step) const {
    const Expr done = ir::substitute(whole_.steps[step].domain, ir::replacing_size(stop_.size, reached_));
    return ir::any({is(begin_, 0), ir::negation(done)});
  }

  [[nodiscard]] ir::Value default_value() const {
    return {.code = {.path = whole_.steps[stop_.step].body.path}, .braced = true, .is_list = true};
  }

  void add_tests() {
    ir::Step& test = segment_.steps[stop_.step];
    const Expr tag = ir::variable(0);
    const Expr first = roles_.runs_ahead ? begin_ : size_;
    test.domain = ir::all({ir::substitute(stop_.condition, ir::replacing_size(stop_.size, tag)), is(final_, 0),
                           ir::less_equal(first, tag), ir::less_equal(begin_, tag), ir::less_equal(tag, size_)});
    const ir::Reference verdicts{test.writes[0].reference.item, {{first, size_}}, test.range};
    segment_.outputs.push_back({"verdicts", verdicts, default_value(), is(final_, 0)});
  }

  // A macro could mention T unseen. It then fails to compile, which is better than a value of some earlier T.
  void hide_size() {
    std::map<int, int> without;
    const auto moves = [&](const ir::Scope::Integer& integer) { return ir::mentions(integer.value, size_); };
    for (int step = 0; step < std::ssize(whole_.steps); ++step) {
      if (roles_.steps[step] != Role::lasting) continue;
      int& scope = segment_.steps[step].scope;
      const auto [known, is_first] = without.emplace(scope, static_cast<int>(segment_.scopes.size()));
      if (is_first) std::erase_if(segment_.scopes.emplace_back(whole_.scopes[scope]).integers, moves);
      scope = known->second;
    }
  }

  // The cells that the output lacked at the T of the segment before, if it appends.
  [[nodiscard]] std::optional<Expr> new_rows(const Model& model, const ir::Array& output) const {
    const std::vector<ir::Key>& keys = output.reference.keys;
    const auto rows = std::ranges::find_if(keys, [](const ir::Key& key) { return key.last.has_value(); });
    const auto moves = [&](const ir::Key& key) {
      return ir::mentions(key.first, size_) || (&key != &*rows && ir::mentions(key.last.value_or(key.first), size_));
    };
    if (rows == keys.end() || std::ranges::any_of(keys, moves)) return std::nullopt;
    const Expr last = rows->last.value_or(rows->first);
    if (!ir::mentions(last, size_) || (output.fallback && steadiness_.mentions_size(output.fallback->code, 0)))
      return std::nullopt;

    ir::Array before = output;
    before.reference = ir::substitute(output.reference, ir::replacing_size(stop_.size, reached_));
    before.among = ir::negation(is(begin_, 0));
    const isl::set old = model.cells(before);
    if (!old.is_subset(model.cells(output)) || may_change(model, output.reference.item, old)) return std::nullopt;
    const Expr old_last = ir::substitute(last, ir::replacing_size(stop_.size, reached_));
    return ir::any(
        {is(begin_, 0), ir::negation(ir::less_equal(ir::variable(static_cast<int>(rows - keys.begin())), old_last))});
  }

  // Whether a step may write one of these cells after the segment before, or writes the item only once T is known.
  [[nodiscard]] bool may_change(const Model& model, int item, const isl::set& cells) const {
    for (int number = 0; number < std::ssize(whole_.steps); ++number) {
      const ir::Step& step = whole_.steps[number];
      for (std::size_t write = 0; write < step.writes.size(); ++write) {
        if (step.writes[write].reference.item != item) continue;
        const isl::set later = model.condition(is_new(number), static_cast<int>(step.variables.size()));
        if (roles_.steps[number] != Role::lasting || !later.apply(model.step(number).writes[write]).is_disjoint(cells))
          return true;
      }
    }
    return false;
  }

  void add_state() {
    const Model model(isl_, whole_);
    each_within_budget(isl_, step_budget, "output", whole_.outputs, range_of_array, [&](const ir::Array& output) {
      const std::optional<Expr> rows = new_rows(model, output);
      if (!rows) return;
      ir::Array& appending = segment_.outputs[&output - whole_.outputs.data()];
      appending.among = *rows;
      appending.appends = true;
    });
    std::vector<isl::set> made;
    std::vector<isl::set> needed;
    for (const ir::Item& item : whole_.items) made.push_back(isl::set::empty(model.space(item.dimensions)));
    needed = made;
    std::vector<bool> lasts(made.size());
    for (int step = 0; step < std::ssize(whole_.steps); ++step) {
      within_budget(isl_, step_budget, whole_.steps[step], [&] { add_needs(model, step, needed); });
      for (std::size_t write = 0; write < whole_.steps[step].writes.size() && roles_.steps[step] == Role::lasting;
           ++write) {
        const int item = whole_.steps[step].writes[write].reference.item;
        made[item] = made[item].unite(model.step(step).writes[write].range());
        lasts[item] = true;
      }
    }
    for (int index = 0; index < stop_.own_outputs; ++index) {
      const ir::Array& output = (segment_.outputs[index].appends ? segment_ : whole_).outputs[index];
      needed[output.reference.item] = needed[output.reference.item].unite(model.cells(output));
    }
    // After the first segment, what is left of an input is state like any other value of its item.
    for (int input = 0; input < stop_.own_inputs; ++input) {
      const int item = whole_.inputs[input].reference.item;
      if (!lasts[item]) continue;
      made[item] = made[item].unite(model.cells(whole_.inputs[input]));
      segment_.inputs[input].among = is(begin_, 0);
    }
    for (int item = 0; item < std::ssize(made); ++item) {
      if (!lasts[item]) continue;
      const ir::Item& declared = whole_.items[item];
      within_budget(isl_, step_budget, "[" + declared.name + "]", declared.range,
                    [&] { add_arrays(model, item, state_of(model, made[item].coalesce(), needed[item].coalesce())); });
    }
  }

  void add_needs(const Model& model, int number, std::vector<isl::set>& needed) const {
    const ir::Step& step = whole_.steps[number];
    const bool runs_once = roles_.steps[number] == Role::lasting || number == stop_.step;
    const isl::set instances =
        model.condition(runs_once ? is_new(number) : Expr::always(), static_cast<int>(step.variables.size()))
            .intersect(model.step(number).domain)
            .coalesce();
    for (std::size_t read = 0; read < step.reads.size(); ++read) {
      for (std::size_t choice = 0; choice < step.reads[read].choices.size(); ++choice) {
        isl::set& cells = needed[step.reads[read].choices[choice].reference.item];
        cells = cells.unite(instances.apply(model.step(number).reads[read].choices[choice]));
      }
    }
  }

  [[nodiscard]] isl::set for_any_segment(const isl::set& set) const {
    return call(isl_set_eliminate, call(isl_set_eliminate, set, isl_dim_param, stop_.size, 1), isl_dim_param,
                final_.value, 1);
  }

  // Whether the values of that index go on for as long as the run does.
  [[nodiscard]] bool counts_rounds(const isl::set& made, unsigned dimension) const {
    const isl::set leading =
        call(isl_set_project_out, for_any_segment(made), isl_dim_set, dimension + 1, made.tuple_dim() - dimension - 1);
    return !ask(isl_set_is_bounded, call(isl_set_project_out, leading, isl_dim_set, 0, dimension).coalesce());
  }

  // What comes into a segment. A round is kept whole or not at all, so that its shape stays simple.
  [[nodiscard]] isl::set state_of(const Model& model, const isl::set& made, const isl::set& needed) const {
    const unsigned dimensions = made.tuple_dim();
    const isl::set unbound = call(isl_set_eliminate, made, isl_dim_param, begin_.value, 2);
    const isl::set before =
        at_other_size(model, unbound, stop_.size, ir::equal(ir::variable(static_cast<int>(dimensions)), reached_))
            .coalesce();
    isl::set rounds = for_any_segment(needed).intersect(before).coalesce();
    for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
      if (!counts_rounds(unbound, dimension)) rounds = call(isl_set_eliminate, rounds, isl_dim_set, dimension, 1);
    }
    return rounds.coalesce().intersect(before).detect_equalities().coalesce();
  }

  void add_arrays(const Model& model, int item, const isl::set& state) {
    const std::vector<Expr> next =
        ir::replacing_size(static_cast<int>(begin_.value), ir::add(size_, Expr::constant(1)));
    const ir::Item& declared = whole_.items[item];
    for (const isl::basic_set& piece : convex_pieces(call(isl_set_make_disjoint, call(isl_set_compute_divs, state)))) {
      if (piece.is_empty()) continue;
      ir::Reference box{item, {}, declared.range};
      for (int dimension = 0; dimension < declared.dimensions; ++dimension)
        box.keys.push_back(bounds_of(piece, dimension));
      const Expr among = to_expr(isl::set(piece).gist_params(for_any_segment(model.context())));
      const std::string name = fmt::format("{} (kept)", declared.name);
      segment_.inputs.push_back({name, box, std::nullopt, among});
      segment_.outputs.push_back(
          {name, ir::substitute(box, next), default_value(), ir::all({ir::substitute(among, next), is(final_, 0)})});
    }
  }

  isl::ctx isl_;
  StopRoles roles_;
  Steadiness steadiness_;
  ir::Graph whole_;  // With the two new sizes, which nothing in it uses.
  ir::Stop stop_;
  Expr size_;
  Expr begin_;
  Expr final_;
  Expr reached_;  // The T of the segment before.
  ir::Graph segment_;
};

}  // namespace

ir::Graph segment_graph(const Model& model, bool with_state) { return Segmenter(model).run(with_state); }

}  // namespace cncc::poly
