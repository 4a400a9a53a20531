#include "emit/instance.hpp"

#include <array>

#include "emit/ahead.hpp"
#include "emit/bodies.hpp"
#include "emit/borders.hpp"
#include "emit/nan_trap.hpp"
#include "poly/export.hpp"

namespace cncc::emit {
namespace {

using cnc::Expr;
using cnc::Index;
using loops::Place;

// The ranges of a reference. Its view's indices are called i0, i1, ...
struct Ranges {
  std::string spans;           // The name of their array.
  std::vector<Index> extents;  // If they are constant.
  loops::Ends ends = loops::Ends::any;
  std::vector<std::string> indices;  // All of the item's.
  std::vector<std::string> ranged;

  [[nodiscard]] std::string span(std::size_t range) const { return fmt::format("{}[{}]", spans, range); }

  [[nodiscard]] std::string extent(std::size_t range) const {
    return extents.empty() ? span(range) + ".size()" : std::to_string(extents[range]);
  }

  [[nodiscard]] std::string bounds_type() const {
    constexpr std::array names{"AnyEnds", "NaturalEnds", "SteadyEnds"};
    // A body mostly loops over a view of several ranges, and GCC drops its tests there only if they are plain.
    const loops::Ends known = ends == loops::Ends::steady && ranged.size() > 1 ? loops::Ends::any : ends;
    return extents.empty() ? names.at(static_cast<int>(known)) : fmt::format("Extents<{}>", fmt::join(extents, ", "));
  }

  // Row-major.
  [[nodiscard]] std::string position() const {
    std::string text;
    for (std::size_t range = 0; range < ranged.size(); ++range) {
      if (range > 0) text = fmt::format("({}) * {} + ", text, extent(range));
      text += fmt::format("{}.offset({})", span(range), ranged[range]);
    }
    return text;
  }
};

class InstanceWriter {
 public:
  InstanceWriter(CodeWriter& out, const KernelScope& scope, const loops::Call& call)
      : out_(out),
        scope_(scope),
        call_(call),
        action_(scope.tiled.flow.actions[call.action]),
        tag_{scope.print.sizes, {}},
        in_loops_(tag_) {}

  void write() {
    if (action_.step < 0) {
      const std::string total = checked_total(scope_.graph, scope_.tiled.flow.items[action_.partials],
                                              scope_.print(call_.tag), loaded(call_.reads[0].cells[0], 0));
      for (const loops::Store& store : call_.writes[0].cells[0]) write_store(store, total, fresh());
      return;
    }
    declare_tag();
    if (call_.faulty) out_.line("cnc::Faults faults;");
    if (scope_.on_device) {
      out_.line("const cnc::gpu::Instance instance{{site.fault, {}, {}, {{{}}}}};", string_literal(action_.name),
                tag_.variables.size(), commas(tag_.variables));
      write_step();
      return;
    }
    out_.open("try");
    write_step();
    out_.reopen("catch (...)");
    out_.line("{}cnc::step_failed({}, {{{}}});", call_.faulty ? "if (faults.none()) " : "",
              string_literal(action_.name), commas(tag_.variables));
    out_.close();
    if (call_.faulty)
      out_.line("faults.report({}{});", variable(*call_.faulty),
                call_.position ? ", " + scope_.print(*call_.position) : "");
  }

 private:
  [[nodiscard]] const ir::Step& step() const { return scope_.graph.steps[action_.step]; }
  [[nodiscard]] const std::string& variable(int number) const { return scope_.print.variables[number]; }
  [[nodiscard]] const loops::Buffer& buffer(int number) const { return scope_.kernel.buffers[number]; }

  [[nodiscard]] std::vector<std::string> fresh() const {
    return call_.fresh ? std::vector{variable(*call_.fresh)} : std::vector<std::string>{};
  }

  static std::string when(const std::vector<std::string>& tests) {
    return tests.empty() ? "" : fmt::format("if ({}) ", fmt::join(tests, " && "));
  }

  void declare_tag() {
    const bool opaque = !scope_.on_device && !call_.faulty && loops::has_unbounded_read(call_);
    std::vector<std::string> definitions;
    for (std::size_t number = 0; number < action_.variables.size(); ++number) {
      tag_.variables.push_back("v_" + action_.variables[number]);
      const bool natural = !scope_.on_device && !call_.natural.empty() && call_.natural[number];
      const std::string value = scope_.print(call_.tag[number]);
      const std::string_view hint = natural ? "cnc::natural" : opaque ? "cnc::opaque" : "";
      definitions.push_back(
          fmt::format("{} = {}", tag_.variables.back(), hint.empty() ? value : fmt::format("{}({})", hint, value)));
      in_loops_.variables.push_back("(" + value + ")");
    }
    if (!definitions.empty()) out_.line("const Index {};", commas(definitions));
  }

  void write_step() {
    std::vector<std::string> arguments = tag_arguments();
    for (int read = 0; read < std::ssize(step().reads); ++read) arguments.push_back(bind_read(read));
    for (int write = 0; write < std::ssize(step().writes); ++write) arguments.push_back(bind_write(write));
    if (scope_.on_device) arguments.emplace_back("instance");
    if (call_.fresh) out_.open("if ({})", variable(*call_.fresh));
    for (const std::string& reset : resets_) out_.line("{}", reset);
    out_.line("{}({});", body_function(scope_.graph, action_.step), commas(arguments));
    if (call_.fresh) out_.close();
    for (int write = 0; write < std::ssize(step().writes); ++write) store_write(write);
  }

  [[nodiscard]] std::vector<std::string> tag_arguments() const {
    std::vector<std::string> arguments{"p"};
    arguments.insert(arguments.end(), tag_.variables.begin(), tag_.variables.end());
    return arguments;
  }

  [[nodiscard]] std::string fallback(int read) const {
    return fmt::format("{}({})", fallback_function(scope_.graph, action_.step, read), commas(tag_arguments()));
  }

  [[nodiscard]] std::string value_in(const std::string& cell) const {
    return scope_.on_device ? cell : "cnc::got(" + cell + ")";
  }

  std::string value_of(const loops::Load::Choice& choice) {
    if (choice.place.kind == Place::Kind::local) return scope_.place(choice.place);
    if (!choice.eager) return value_in(scope_.place(choice.place));
    std::string name = fmt::format("eager{}", eager_values_++);
    out_.line("auto {} = {};", name, value_in(scope_.place(choice.place)));
    return name;
  }

  std::string loaded(const loops::Load& load, int read) {
    const int item = action_.step < 0 ? action_.partials : step().reads[read].choices[0].reference.item;
    std::string text;
    for (const loops::Load::Choice& choice : load.choices) {
      std::string value = value_of(choice);
      if (call_.small && load.limit > 0)
        value = fmt::format("cnc::at_most<{}>({}, {})", load.limit, value, variable(*call_.small));
      const bool converts = scope_.kernel.buffer_of(choice.place).item != item;
      const std::string typed = converts ? fmt::format("static_cast<{}>({})", scope_.type_of_item(item), value) : value;
      if (choice.condition == Expr::always() || (!load.falls_back && &choice == &load.choices.back()))
        return text + typed;
      text += fmt::format("{} ? {} : ", scope_.print(choice.condition), typed);
    }
    return text + fallback(read);
  }

  [[nodiscard]] Ranges ranges_of(const std::string& name, const ir::Reference& reference,
                                 const std::vector<Index>& extents) const {
    Ranges ranges{.spans = "spans_" + name, .extents = extents};
    for (const ir::Key& key : reference.keys) {
      std::string index = in_loops_(key.first);
      if (key.last) {
        const std::size_t range = ranges.ranged.size();
        const std::string& given = ranges.ranged.emplace_back(fmt::format("i{}", range));
        index = extents.empty() ? given : fmt::format("{} + {}.offset({})", index, ranges.span(range), given);
      }
      ranges.indices.push_back("(" + index + ")");
    }
    return ranges;
  }

  Ranges declare_ranges(const std::string& name, const ir::Reference& reference, const std::vector<Index>& extents,
                        loops::Ends ends) {
    std::vector<std::string> spans;
    for (const ir::Key& key : reference.keys) {
      if (key.last) spans.push_back(fmt::format("{{{}, {}}}", tag_(key.first), tag_(*key.last)));
    }
    Ranges ranges = ranges_of(name, reference, extents);
    ranges.ends = ends;
    out_.line("cnc::Span {}[] = {{{}}};", ranges.spans, commas(spans));
    return ranges;
  }

  std::string declare_view(const std::string& name, const Ranges& ranges, std::string_view result,
                           std::string_view value, bool lenient = false) {
    const std::string cell = fmt::format("[&](Index {}) __attribute__((always_inline)) -> {} {{ return {}; }}",
                                         fmt::join(ranges.ranged, ", Index "), result, value);
    const std::string policy = lenient ? "cnc::Lenient{faults}" : "cnc::Strict{" + string_literal(name) + "}";
    if (scope_.on_device) {
      out_.line("cnc::gpu::Range view_{}(instance, {}, {}, {});", name, string_literal(name), ranges.spans, cell);
    } else {
      out_.line("cnc::Range view_{}({}, {}, cnc::{}{{}}, {});", name, policy, ranges.spans, ranges.bounds_type(), cell);
    }
    return "view_" + name;
  }

  // The arguments that reach the cell of those indices.
  [[nodiscard]] std::string cell_arguments(int number, const Ranges& ranges) const {
    const poly::AffineMap& basis = scope_.tiled.bases[buffer(number).item];
    const ExprPrinter print{scope_.print.sizes, ranges.indices};
    std::vector<std::string> cell;
    cell.reserve(basis.rows.size());
    for (const poly::AffineRow& row : basis.rows) cell.push_back(print(poly::to_expr(row, basis.variables)));
    return commas(cell);
  }

  std::string bind_read(int index) {
    const ir::Read& read = step().reads[index];
    const loops::Read& lowered = call_.reads[index];
    const ir::Reference& reference = read.choices.front().reference;
    const std::string type = scope_.type_of_item(reference.item);
    std::string name = "r_" + read.name;
    std::vector<std::string> values;
    values.reserve(lowered.cells.size());
    for (const loops::Load& load : lowered.cells) values.push_back(loaded(load, index));
    // None of these is const: GCC would keep a const struct or array in memory, and not vectorise the loop.
    if (count_ranges(reference) == 0) {
      out_.line("{} {} = {};", type, name, values[0]);
      return name;
    }

    const Ranges ranges = declare_ranges(read.name, reference, lowered.extents, lowered.ends);
    if (!values.empty()) {
      out_.line("{} {}[] = {{{}}};", type, name, commas(values));
      return declare_view(read.name, ranges, type, fmt::format("{}[{}]", name, ranges.position()));
    }
    std::string value = read.fallback ? fallback(index) : type + "{}";
    if (lowered.buffer) {
      const Ranges mapped{.indices = through_borders(reference, ranges.indices, tag_)};
      const std::string cell =
          value_in(fmt::format("{}({})", buffer(*lowered.buffer).name, cell_arguments(*lowered.buffer, mapped)));
      const ExprPrinter print{scope_.print.sizes, ranges.indices};
      value =
          lowered.present == Expr::always() ? cell : fmt::format("{} ? {} : {}", print(lowered.present), cell, value);
    }
    return declare_view(read.name, ranges, type, value, call_.faulty.has_value());
  }

  // In a lane that is not fresh, this store puts back the value that it finds, and so needs no mask.
  [[nodiscard]] const loops::Store* restoring(const std::vector<loops::Store>& stores) const {
    const bool restores = call_.fresh && !stores.empty() && stores[0].condition == Expr::always() &&
                          !scope_.kernel.buffer_of(stores[0].place).combines;
    return restores ? stores.data() : nullptr;
  }

  [[nodiscard]] std::string written_value(int write, std::size_t cell) const {
    const std::string name = "w_" + step().writes[write].name;
    return count_ranges(step().writes[write].reference) == 0 ? name : fmt::format("{}[{}]", name, cell);
  }

  std::string bind_write(int index) {
    const ir::Write& write = step().writes[index];
    const loops::Write& lowered = call_.writes[index];
    const passes::Dataflow& flow = scope_.tiled.flow;
    const std::string type = scope_.type_of_item(write.reference.item);
    const std::string reduction = reduction_operator(scope_.graph, flow.items[flow.written_item[write.reference.item]]);
    const std::string initial = reduction.empty() ? type + "{}" : reduction + "::identity()";
    std::string name = "w_" + write.name;
    std::vector<std::string> values;
    for (std::size_t cell = 0; cell < lowered.cells.size(); ++cell) {
      const loops::Store* const kept = restoring(lowered.cells[cell]);
      values.push_back(kept != nullptr ? value_in(scope_.place(kept->place)) : initial);
      if (kept != nullptr) resets_.push_back(fmt::format("cnc::put({}, {});", written_value(index, cell), initial));
    }
    if (count_ranges(write.reference) == 0) {
      out_.line("{} {} = {};", type, name, values[0]);
      return name;
    }

    const Ranges ranges = declare_ranges(write.name, write.reference, lowered.extents, lowered.ends);
    if (values.empty()) {
      for (std::size_t range = 0; range < ranges.ranged.size(); ++range) values.push_back(ranges.extent(range));
      if (lowered.buffer && buffer(*lowered.buffer).scatters) {
        const std::string& into = buffer(*lowered.buffer).name;
        out_.line("{}.begin({});", scatter_name(into), fmt::join(values, " * "));
        return declare_view(write.name, ranges, type + "&",
                            fmt::format("{}.at({}, &{}({}))", scatter_name(into), ranges.position(), into,
                                        cell_arguments(*lowered.buffer, ranges)));
      }
      out_.line("const cnc::RangeValues<{}> {}({}, {});", type, name, fmt::join(values, " * "), initial);
    } else {
      out_.line("{} {}[] = {{{}}};", type, name, commas(values));
    }
    return declare_view(write.name, ranges, type + "&", fmt::format("{}[{}]", name, ranges.position()));
  }

  [[nodiscard]] std::string assignment(const loops::Buffer& into, std::string_view cell, std::string_view value) const {
    if (into.combines) return fmt::format("cnc::reduce_into<{}>({}, {});", scope_.reduction_of(into), cell, value);
    return scope_.on_device ? fmt::format("{} = {};", cell, value) : fmt::format("cnc::put({}, {});", cell, value);
  }

  void write_store(const loops::Store& store, const std::string& value, std::vector<std::string> tests) {
    const Place& place = store.place;
    const loops::Buffer& into = scope_.kernel.buffer_of(place);
    if (place.kind == Place::Kind::local && scope_.kernel.locals[place.holder].kind == loops::Local::Kind::total) {
      out_.line("{}{}.add({}, {});", when(tests), scope_.kernel.locals[place.holder].name,
                scope_.print(place.indices[0]), value);
      return;
    }
    if (call_.position) tests.emplace_back("faults.none()");  // The step runs again, and may read what it overwrites.
    if (store.condition != Expr::always()) tests.push_back(scope_.print.conjunct(store.condition));
    if (store.if_wanted) tests.push_back(fmt::format("{}.wants({})", into.name, commas(scope_.print(place.indices))));
    out_.line("{}{}", when(tests), assignment(into, scope_.place(place), value));
  }

  void store_write(int index) {
    const loops::Write& lowered = call_.writes[index];
    if (lowered.buffer && buffer(*lowered.buffer).scatters) {
      store_scatter(step().writes[index], lowered);
      return;
    }
    out_.line("cnc::keep_unfused(w_{}, {});", step().writes[index].name, index);
    for (std::size_t cell = 0; cell < lowered.cells.size(); ++cell) {
      for (const loops::Store& store : lowered.cells[cell]) {
        const bool masked = &store != restoring(lowered.cells[cell]);
        write_store(store, written_value(index, cell), masked ? fresh() : std::vector<std::string>{});
      }
    }
    if (lowered.buffer) store_range(step().writes[index], lowered);
  }

  [[nodiscard]] std::vector<std::string> tests_of(const ir::Write& write) const {
    std::vector<std::string> tests = fresh();
    if (call_.position) tests.emplace_back("faults.none()");
    if (write.condition != Expr::always()) tests.push_back(tag_.conjunct(write.condition));
    return tests;
  }

  void for_each_cell(const Ranges& ranges, const std::vector<std::string>& tests,
                     const std::vector<std::string>& lines) {
    for (std::size_t range = 0; range < ranges.ranged.size(); ++range) {
      out_.open("{0}for (Index {1} = {2}.first; {1} <= {2}.last; ++{1})", range == 0 ? when(tests) : "",
                ranges.ranged[range], ranges.span(range));
    }
    for (const std::string& line : lines) out_.line("{}", line);
    for (std::size_t range = 0; range < ranges.ranged.size(); ++range) out_.close();
  }

  void store_range(const ir::Write& write, const loops::Write& lowered) {
    const Ranges ranges = ranges_of(write.name, write.reference, lowered.extents);
    const std::string value = fmt::format("w_{}[{}]", write.name, ranges.position());
    const std::string cell = cell_arguments(lowered.buffer.value(), ranges);
    const auto into = [&](int number) {
      return assignment(buffer(number), fmt::format("{}({})", buffer(number).name, cell), value);
    };
    std::vector<std::string> lines{into(*lowered.buffer)};
    for (const int fed : lowered.feeds)
      lines.push_back(fmt::format("if ({}.wants({})) {}", buffer(fed).name, cell, into(fed)));
    for_each_cell(ranges, tests_of(write), lines);
  }

  void store_scatter(const ir::Write& write, const loops::Write& lowered) {
    const loops::Buffer& into = buffer(lowered.buffer.value());
    const std::string scatter = scatter_name(into.name);
    const Ranges ranges = ranges_of(write.name, write.reference, lowered.extents);
    std::vector<std::string> tests = tests_of(write);
    tests.push_back("!" + scatter + ".dense()");
    out_.line("{}{}.for_each_touched([&](auto& cell, const auto& value) __attribute__((always_inline)) {{ {} }});",
              when(tests), scatter, assignment(into, into.name + ".marked(cell)", "value"));
    tests.back() = scatter + ".dense()";
    const std::string cell = fmt::format("{0}.marked({0}({1}))", into.name, cell_arguments(*lowered.buffer, ranges));
    for_each_cell(ranges, tests, {assignment(into, cell, fmt::format("{}[{}]", scatter, ranges.position()))});
    out_.line("{}.end();", scatter);
  }

  CodeWriter& out_;
  const KernelScope& scope_;
  const loops::Call& call_;
  const passes::Action& action_;
  ExprPrinter tag_;                  // Over the step's variables.
  ExprPrinter in_loops_;             // The same, with each spelled out over the loops.
  std::vector<std::string> resets_;  // What a fresh lane does before its body.
  int eager_values_ = 0;
};

}  // namespace

std::string scatter_name(const std::string& buffer) { return "scatter_" + buffer; }

std::string reduction_operator(const ir::Graph& graph, const passes::FlowItem& item) {
  constexpr std::array names{"", "Sum", "Product", "Minimum", "Maximum"};
  if (item.reduction == ir::Reduction::none) return {};
  if (item.reduction == ir::Reduction::custom) return custom_reduction(item.declared);
  return fmt::format("cnc::{}<{}>", names.at(static_cast<int>(item.reduction)), item_type(graph, item.declared));
}

std::string KernelScope::type_of_item(int item) const { return item_type(graph, tiled.flow.items[item].declared); }

std::string KernelScope::reduction_of(const loops::Buffer& buffer) const {
  return reduction_operator(graph, tiled.flow.items[buffer.item]);
}

std::string KernelScope::place(const Place& place) const {
  const std::string indices = commas(print(place.indices));
  if (place.kind == Place::Kind::local)
    return kernel.locals[place.holder].name + (place.indices.empty() ? "" : "[" + indices + "]");
  return fmt::format("{}{}({})", kernel.buffers[place.holder].name,
                     place.kind == Place::Kind::plane ? fmt::format(".at<{}>", place.back) : "", indices);
}

void write_instance(CodeWriter& out, const KernelScope& scope, const loops::Call& call) {
  InstanceWriter(out, scope, call).write();
}

}  // namespace cncc::emit
