#include "poly/prove.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/expressions.hpp"
#include "ir/print.hpp"
#include "poly/stop.hpp"
#include "poly/within_budget.hpp"
#include "poly/witness.hpp"
#include "support/limits.hpp"

namespace cncc::poly {
namespace {

// One write of a step, or an input.
struct Writer {
  const ir::Step* step = nullptr;
  std::string name;
  const ir::Reference* reference = nullptr;
  isl::map writes;  // Instance -> item. An input has one instance.

  [[nodiscard]] std::string take(std::span<const isl::val>& values) const {
    return step != nullptr ? take_instance(*step, values) : fmt::format("the input '{}'", name);
  }
};

class Prover {
 public:
  Prover(const Model& model, Diagnostics& diagnostics, unsigned long budget)
      : model_(model),
        graph_(model.graph()),
        diagnostics_(diagnostics),
        budget_(budget),
        writers_(graph_.items.size()),
        never_written_(graph_.items.size(), true),
        excused_(graph_.items.size()) {}

  void run() {
    if (!requirements_hold() || !ports_fit()) return;
    guarded_each("input", graph_.inputs, range_of_array, [&](const ir::Array& input) {
      add_writer({nullptr, input.name, &input.reference, call(isl_map_from_range, model_.cells(input))});
    });
    std::vector<int> bounded;
    for (int step = 0; step < std::ssize(graph_.steps); ++step) {
      guarded(step, [&] {
        if (check_writes(step)) bounded.push_back(step);
      });
    }
    for (const int step : bounded) guarded(step, [&] { check_reads(step); });
    guarded_each("output", graph_.outputs, range_of_array, [&](const ir::Array& output) { check_output(output); });
  }

 private:
  [[nodiscard]] bool has_said_enough() const {
    return std::cmp_greater(diagnostics_.error_count(), limits::errors_shown);
  }

  template <class Work>
  void guarded(int step, const Work& work) {
    if (!has_said_enough()) within_budget(model_.context().ctx(), budget_, graph_.steps[step], work);
  }

  template <class Part, class RangeOf, class Work>
  void guarded_each(const std::string& kind, const std::vector<Part>& parts, RangeOf range_of, const Work& work) {
    each_within_budget(model_.context().ctx(), budget_, kind, parts, range_of, [&](const Part& part) {
      if (!has_said_enough()) work(part);
    });
  }

  bool requirements_hold() {
    const ir::Requirement* const unmet = model_.unmet();
    if (unmet == nullptr) return true;
    diagnostics_.report(Code::unsatisfiable, unmet->range,
                        fmt::format("no sizes meet '{}'{}", unmet->text,
                                    unmet == graph_.requirements.data() ? "" : " and the other requirements"));
    return false;
  }

  bool ports_fit() {
    const int earlier_errors = diagnostics_.error_count();
    guarded_each("port", graph_.port_fits, &ir::PortFit::range, [&](const ir::PortFit& fit) {
      const isl::set faults = model_.value(fit.expected, 0)
                                  .ne_set(model_.value(fit.given, 0))
                                  .intersect(model_.condition(fit.guard, 0))
                                  .intersect_params(model_.context());
      if (faults.is_empty()) return;
      diagnostics_.report(Code::port_mismatch, fit.range,
                          fmt::format("axis {} of the port '{}' has length {}, but this range has {}; they differ{}",
                                      fit.axis + 1, fit.port, ir::to_string(graph_, fit.expected),
                                      ir::to_string(graph_, fit.given), when(graph_, smallest(faults).sizes)));
    });
    return diagnostics_.error_count() == earlier_errors;
  }

  void report_unbounded(const ir::Step& step, const isl::set& domain) {
    const auto count = static_cast<unsigned>(step.variables.size());
    for (unsigned variable = 0; variable < count; ++variable) {
      const isl::set leading = call(isl_set_project_out, domain, isl_dim_set, variable + 1, count - variable - 1);
      const isl::set values = call(isl_set_project_out, leading, isl_dim_set, 0, variable);
      if (ask(isl_set_is_bounded, values)) continue;
      const std::string& name = step.variables[variable];
      const bool open_above = !ask(isl_set_is_bounded, call(isl_set_lower_bound_si, values, isl_dim_set, 0, 0));
      diagnostics_.report(Code::unbounded_domain, step.range,
                          fmt::format("({}) has no end of instances: '{}' has no {} bound", step.name, name,
                                      open_above ? "upper" : "lower"),
                          fmt::format("add a condition such as {}", open_above ? name + " < N" : "0 <= " + name));
      return;
    }
  }

  // False for a step that is not bounded, which has no first tag to show.
  bool check_writes(int number) {
    const ir::Step& step = graph_.steps[number];
    const StepModel& modelled = model_.step(number);
    // isl can take an empty piece for an unbounded one.
    isl::set domain = isl::set::empty(modelled.domain.space());
    modelled.domain.foreach_basic_set([&](const isl::basic_set& piece) {
      if (!piece.is_empty()) domain = domain.unite(piece);
    });
    if (!ask(isl_set_is_bounded, domain)) {
      report_unbounded(step, domain);
      for (const ir::Write& write : step.writes) excused_[write.reference.item] = true;
      return false;
    }
    for (std::size_t i = 0; i < step.writes.size(); ++i) {
      const ir::Write& write = step.writes[i];
      add_writer({&step, write.name, &write.reference, modelled.writes[i]});
    }
    return true;
  }

  void add_writer(const Writer& writer) {
    const ir::Reference& reference = *writer.reference;
    never_written_[reference.item] = false;
    const ir::Item& item = graph_.items[reference.item];
    if (item.reduction != ir::Reduction::none) return;
    std::vector<Writer>& earlier = writers_[reference.item];
    earlier.push_back(writer);
    for (const Writer& other : earlier) {
      if (!ir::are_plainly_apart(*other.reference, reference) && report_overlap(item, other, earlier.back())) return;
    }
  }

  bool report_overlap(const ir::Item& item, const Writer& first, const Writer& second) {
    const bool is_same = &first == &second;
    // Item -> [first's instance -> second's instance].
    isl::map both = first.writes.reverse().range_product(second.writes.reverse());
    if (is_same) both = both.intersect_range(call(isl_map_lex_lt, first.writes.domain().space()).wrap());
    if (both.is_empty()) return false;

    const Witness witness = smallest(both.wrap());
    std::span<const isl::val> values = witness.point;
    const std::string cell = take_item(item, values);
    const std::string one = first.take(values);
    const std::string other = second.take(values);
    Diagnostic diagnostic{
        Code::double_write, second.reference->range,
        fmt::format("{} is written by both {} and {}{}", cell, one, other, when(graph_, witness.sizes))};
    if (is_same) {
      diagnostic.help = fmt::format("give [{}] an index that tells them apart, or declare it with 'reduce'", item.name);
    } else {
      diagnostic.notes.push_back({first.reference->range, "the other write is here"});
    }
    diagnostics_.report(std::move(diagnostic));
    return true;
  }

  // An item that nothing writes at all is one mistake, however many read it.
  bool report_once(int item) {
    if (excused_[item]) return false;
    excused_[item] = never_written_[item];
    return true;
  }

  void check_reads(int number) {
    const ir::Step& step = graph_.steps[number];
    const int variables = static_cast<int>(step.variables.size());
    for (std::size_t r = 0; r < step.reads.size(); ++r) {
      const ir::Read& read = step.reads[r];
      isl::set instances = model_.step(number).domain;
      for (std::size_t c = 0; c < read.choices.size(); ++c) {
        const ir::Choice& choice = read.choices[c];
        const bool is_last = c + 1 == read.choices.size();
        const isl::set takers =
            choice.condition ? instances.intersect(model_.condition(*choice.condition, variables)) : instances;
        if (choice.condition || (is_last && !read.fallback)) check_choice(step, read, choice, takers);
        if (is_last) break;
        instances = instances.subtract(choice.condition ? takers : model_.step(number).reads[r].choices[c].domain());
      }
    }
  }

  void check_choice(const ir::Step& step, const ir::Read& read, const ir::Choice& choice, const isl::set& takers) {
    const ir::Reference& reference = choice.reference;
    const isl::map named = model_.named(reference, static_cast<int>(step.variables.size())).intersect_domain(takers);
    const isl::set missing = named.range().subtract(model_.present(reference));
    if (missing.is_empty() || !report_once(reference.item)) return;

    const Witness witness = smallest(named.intersect_range(missing).wrap());
    std::span<const isl::val> values = witness.point;
    const std::string instance = take_instance(step, values);
    const std::string cell = take_item(graph_.items[reference.item], values);
    std::string help;
    if (never_written_[reference.item]) {
      help = never_written_help(reference.item);
    } else if (!missing.is_subset(model_.through_borders(reference).domain())) {
      help = "a border maps an index only once: 'require' sizes that are large enough, or add an 'else'";
    } else if (choice.condition) {
      help = "with 'if', the item must exist wherever the condition holds";
    } else if (!step.is_port || is_stop(step)) {
      std::string text = ir::to_string(graph_, reference, step.variables);
      if (read.choices.size() == 1 && read.name != graph_.items[reference.item].name) text.insert(1, read.name + " @ ");
      help = fmt::format("give the border a value: {} else 0", text);
    }
    diagnostics_.report(
        Code::missing_producer, reference.range,
        fmt::format("nothing produces {}, which {} reads{}", cell, instance, when(graph_, witness.sizes)), help);
  }

  [[nodiscard]] bool is_stop(const ir::Step& step) const {
    return graph_.stop && &step == &graph_.steps[graph_.stop->step];
  }

  void check_output(const ir::Array& output) {
    if (output.fallback) return;
    const int item = output.reference.item;
    const isl::set missing = model_.cells(output).subtract(model_.produced(item));
    if (missing.is_empty() || !report_once(item)) return;

    const Witness witness = smallest(missing);
    std::span<const isl::val> values = witness.point;
    diagnostics_.report(Code::missing_producer, output.reference.range,
                        fmt::format("nothing produces {}, which the output '{}' holds{}",
                                    take_item(graph_.items[item], values), output.name, when(graph_, witness.sizes)),
                        never_written_[item] ? never_written_help(item)
                                             : "add 'else 0' to fill such cells, or 'require' sizes that have none");
  }

  [[nodiscard]] std::string never_written_help(int item) const {
    return fmt::format("no step writes [{}], and no 'env ->' gives it", graph_.items[item].name);
  }

  const Model& model_;
  const ir::Graph& graph_;
  Diagnostics& diagnostics_;
  unsigned long budget_;
  std::vector<std::vector<Writer>> writers_;  // These three are by item.
  std::vector<bool> never_written_;
  std::vector<bool> excused_;  // What is missing follows from an error already reported.
};

}  // namespace

std::optional<Model> prove(isl::ctx isl, const ir::Graph& graph, Diagnostics& diagnostics, unsigned long budget) {
  const int earlier_errors = diagnostics.error_count();
  try {
    Model model(isl, graph, budget);
    Prover(model, diagnostics, budget).run();
    if (graph.stop && diagnostics.error_count() == earlier_errors) prove_stop(model, diagnostics);
    for (const ir::Nested& nested : graph.nested) prove(isl, *nested.graph, diagnostics, budget);
    if (diagnostics.error_count() == earlier_errors) return model;
  } catch (const TooComplex& error) {
    diagnostics.report(Code::too_complex, error.range, fmt::format("{} is too complex to prove", error.what()),
                       "use fewer of '/', '%', min, max, '!=' and 'or', or split the step in two");
  }
  return std::nullopt;
}

}  // namespace cncc::poly
