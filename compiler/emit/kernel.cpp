#include "emit/kernel.hpp"

#include <algorithm>

#include "emit/bodies.hpp"
#include "emit/instance.hpp"

namespace cncc::emit {
namespace {

using cnc::Expr;
using cnc::Index;

constexpr std::string_view always_inline = "__attribute__((always_inline))";

class KernelWriter {
 public:
  KernelWriter(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int index)
      : out_(out),
        index_(index),
        stage_(tiled.plan.stages[index]),
        kernel_(tiled.kernels[index]),
        scope_{graph, tiled, kernel_, {size_members(graph, "p"), kernel_.variables}} {}

  void write() {
    out_.blank();
    out_.line("// ({})", fmt::join(stage_.steps, "), ("));
    if (std::ranges::any_of(kernel_.buffers, &loops::Buffer::gathers)) out_.line("template <bool WithGaps>");
    out_.open("Index stage{}(const cnc::TileFrame& frame)", index_);
    out_.line("const auto p = cnc_Parameters::of(*frame.arguments);");
    for (const loops::Kernel::Given& given : kernel_.given)
      out_.line("const Index {} = frame.box->{}[{}];", name(given.variable), given.high ? "hi" : "lo", given.axis);
    for (int buffer = 0; buffer < std::ssize(kernel_.buffers); ++buffer) declare_buffer(buffer);
    if (kernel_.prefetch_beyond > 0) declare_far();
    out_.line("Index steps = 0;");
    write(kernel_.body);
    out_.line("return steps;");
    out_.close();
  }

 private:
  [[nodiscard]] const std::string& name(int variable) const { return kernel_.variables[variable]; }
  [[nodiscard]] const std::string& local(int number) const { return kernel_.locals[number].name; }
  [[nodiscard]] std::string print(const Expr& expr) const { return scope_.print(expr); }

  [[nodiscard]] std::string type_of(const loops::Place& place) const {
    return scope_.type_of_item(kernel_.buffer_of(place).item);
  }

  [[nodiscard]] std::vector<std::string> conjuncts(const Expr& condition) const {
    return condition.op == Expr::Op::all ? scope_.print(condition.operands) : std::vector{print(condition)};
  }

  [[nodiscard]] std::string bounds(const loops::Range& range) const {
    return print(range.first) + ", " + print(range.last);
  }

  [[nodiscard]] std::string span(const loops::Range& range) const { return "cnc::Span{" + bounds(range) + "}"; }

  void declare_buffer(int index) {
    const loops::Buffer& buffer = kernel_.buffers[index];
    const std::string type = scope_.type_of_buffer(index);
    if (!buffer.folded) {
      const std::string_view kind = buffer.gathers    ? "GatheredCells<WithGaps, "
                                    : buffer.scatters ? "MarkedCells<"
                                                      : "Cells<";
      out_.line("const cnc::{}{}, {}, {}, {}> {}(frame.buffers[{}]);", kind, type, buffer.rank, buffer.unit_dimension,
                buffer.unit_stride, buffer.name, index);
      if (buffer.scatters) {
        out_.line("cnc::Scatter<{0}>::List list_{1};", scope_.reduction_of(buffer), buffer.name);
        out_.line("cnc::Scatter<{}> {}(list_{});", scope_.reduction_of(buffer), scatter_name(buffer.name), buffer.name);
      }
      return;
    }
    const cnc::BufferPlan& plan = stage_.buffers[index];
    std::vector<std::string> first_wave;
    for (std::size_t axis = 0; axis < stage_.wave.size(); ++axis) {
      if (stage_.wave[axis] != 0) first_wave.push_back(fmt::format("frame.buffers[{}].box.lo[{}]", index, axis));
    }
    out_.line("cnc::{}<{}, {}, {}, {}> {}(frame.buffers[{}], {});", plan.turns() ? "Rings" : "Planes",
              buffer.in_words ? "cnc::InWords<" + type + ">" : type, plan.planes, plan.drift,
              fmt::join(stage_.loops, ", "), buffer.name, index, fmt::join(first_wave, " + "));
  }

  void declare_far() {
    std::vector<std::string> names;
    names.reserve(kernel_.buffers.size());
    for (const loops::Buffer& buffer : kernel_.buffers) names.push_back(buffer.name);
    out_.line("const bool far = cnc::outgrow({}, {});", kernel_.prefetch_beyond, commas(names));
  }

  void write(const loops::Nodes& nodes) {
    for (const loops::Node& node : nodes) std::visit([&](const auto& each) { visit(each); }, node.value);
  }

  void write_and_close(const loops::Nodes& nodes, std::string_view tail = "") {
    write(nodes);
    out_.close(tail);
  }

  void visit(const loops::Call& call) { write_instance(out_, scope_, call); }

  void visit(const loops::Loop& loop) {
    const bool descends = loop.kind == loops::Loop::Kind::descending;
    if (loop.kind == loops::Loop::Kind::independent) out_.line("CNC_INDEPENDENT");
    out_.open("for (Index {0} = {1}, stop = {2}; {0} {3}= stop; {0} {4}= {5})", name(loop.range.variable),
              print(descends ? loop.range.last : loop.range.first),
              print(descends ? loop.range.first : loop.range.last), descends ? '>' : '<', descends ? '-' : '+',
              loop.stride);
    write_and_close(loop.body);
  }

  // Returns the argument that tells a row what to prefetch.
  std::string declare_ahead(const loops::VectorRow& row) {
    if (row.ahead.empty()) return "cnc::NothingAhead{}";
    out_.open("const cnc::Ahead ahead{{far, [&](Index {}) {}", name(row.range.variable), always_inline);
    for (const loops::Place& place : row.ahead) out_.line("cnc::prefetch({});", scope_.place(place));
    out_.close("};");
    return "ahead";
  }

  // Opens the function that runs one step of the row.
  void open_row(const loops::VectorRow& row) {
    const std::string& index = name(row.range.variable);
    const std::string step =
        fmt::format("[&](Index {}, Index {}, bool {}) {}", index, name(row.lane), name(row.fresh), always_inline);
    if (row.totals.empty() && row.aligned) {
      out_.line("const auto stored = [&](Index {}) {} -> decltype(auto) {{ return {}; }};", index, always_inline,
                scope_.place(*row.aligned));
      out_.open("cnc::vector_row({}, stored, {}, {}", bounds(row.range), declare_ahead(row), step);
    } else {
      out_.open("cnc::reducing_row<{}>({}, {}", row.stride, bounds(row.range), step);
    }
  }

  void open_each_row(const loops::VectorRow::Group& group) {
    out_.open("cnc::each_row<count>([&](Index member) {}", always_inline);
    out_.line("const Index {} = group + member;", name(group.rows.variable));
  }

  void write_group(const loops::VectorRow& row, const loops::VectorRow::Group& group) {
    out_.open("if ({} <= {}) cnc::row_groups({}, [&](Index group, auto rows) {}", print(row.range.first),
              print(row.range.last), bounds(group.rows), always_inline);
    out_.line("constexpr Index count = decltype(rows)::value;");
    for (const loops::Hold& hold : group.holds) {
      out_.line("{} all_{}[count];", type_of(hold.from), local(hold.local));
      open_each_row(group);
      visit(hold);
      out_.line("all_{0}[member] = {0};", local(hold.local));
      out_.close(");");
    }
    std::string totals;
    for (const loops::VectorRow::Total& total : row.totals) {
      out_.line("cnc::Totals<{}, count> all_{};", scope_.reduction_of(kernel_.buffer_of(total.place)),
                local(total.local));
      totals += ", all_" + local(total.local);
    }
    open_row(row);
    for (const auto& [number, place] : group.columns)
      out_.line("{} {} = cnc::got({});", type_of(place), local(number), scope_.place(place));
    open_each_row(group);
    for (const loops::Hold& hold : group.holds) out_.line("auto& {0} = all_{0}[member];", local(hold.local));
    for (const loops::VectorRow::Total& total : row.totals)
      out_.line("auto& {0} = all_{0}.of[member];", local(total.local));
    write_and_close(row.body, ");");
    for (const auto& [number, place] : group.columns)
      out_.line("cnc::put({}, {});", scope_.place(place), local(number));
    out_.close(totals + ");");
    for (const loops::VectorRow::Total& total : row.totals) {
      open_each_row(group);
      out_.line("all_{}.of[member].combine_into({});", local(total.local), scope_.place(total.place));
      out_.close(");");
    }
    out_.close(");");
  }

  void visit(const loops::VectorRow& row) {
    if (!row.small) {
      write_row(row);
      return;
    }
    std::string stretches;
    for (const auto& [start, beyond] : row.small->stretches)
      stretches += fmt::format(", cnc::Stretch{{&{}, {}}}", scope_.place(start), beyond);
    out_.open("cnc::with_constant({0} <= {1} && cnc::are_small<{2}>({3}.size(){4}), [&](auto {5}) {6}",
              print(row.range.first), print(row.range.last), row.small->limit, span(row.range), stretches,
              name(row.small->flag), always_inline);
    write_row(row);
    out_.close(");");
  }

  void write_row(const loops::VectorRow& row) {
    if (row.group) {
      write_group(row, *row.group);
      return;
    }
    if (row.totals.empty() && row.aligned) {
      open_row(row);
      write_and_close(row.body, ");");
      return;
    }
    std::string totals;
    out_.open("if ({} <= {})", print(row.range.first), print(row.range.last));
    for (const loops::VectorRow::Total& total : row.totals) {
      out_.line("cnc::Total<{}> {};", scope_.reduction_of(kernel_.buffer_of(total.place)), local(total.local));
      totals += ", " + local(total.local);
    }
    open_row(row);
    write_and_close(row.body, totals + ");");
    for (const loops::VectorRow::Total& total : row.totals)
      out_.line("{}.combine_into({});", local(total.local), scope_.place(total.place));
    out_.close();
  }

  void visit(const loops::SplitRow& row) {
    const std::string& index = name(row.range.variable);
    const std::string last = print(row.range.last);
    const std::string inner_first = print(row.interior.first);
    const std::string inner_last = print(row.interior.last);
    std::vector<std::string> tests = conjuncts(row.interior.guard);
    tests.push_back(inner_first + " <= " + inner_last);
    out_.line("const bool has_interior = cnc::all_hold({});", commas(tests));
    if (row.independent) {
      out_.open("cnc::row_borders({}, has_interior, {}, {}, [&](Index {}) {}", bounds(row.range), inner_first,
                inner_last, index, always_inline);
      write_and_close(row.border, ");");
      out_.open("if (has_interior)");
      write_and_close(row.inside);
      return;
    }
    out_.open("for (Index from = {0}, to = has_interior ? {1} - 1 : {2};; from = {3} + {4}, to = {2})",
              print(row.range.first), inner_first, last, inner_last, row.stride);
    out_.open("for (Index {0} = from; {0} <= to; {0} += {1})", index, row.stride);
    write_and_close(row.border);
    out_.line("if (to == {}) break;", last);
    write_and_close(row.inside);
  }

  void visit(const loops::Retry& retry) {
    const std::string_view none = retry.variable ? "cnc::no_fault" : "0";
    out_.line("{} {} = {};", retry.variable ? "Index" : "unsigned", name(retry.faulty), none);
    write(retry.attempt);
    out_.open("if ({} != {}) [[unlikely]]", name(retry.faulty), none);
    if (retry.variable) out_.line("const Index {} = {};", name(*retry.variable), name(retry.faulty));
    write(retry.again);
    out_.line("cnc::fault_vanished({});", string_literal(stage_.steps.front()));
    out_.close();
  }

  void visit(const loops::Let& let) { out_.line("const Index {} = {};", name(let.variable), print(let.value)); }

  void visit(const loops::Hold& hold) {
    const std::string type = type_of(hold.from);
    const std::string value = "cnc::got(" + scope_.place(hold.from) + ")";
    out_.line(
        "{} {} = {};", type, local(hold.local),
        hold.condition == Expr::always() ? value : fmt::format("{} ? {} : {}{{}}", print(hold.condition), value, type));
  }

  void visit(const loops::If& test) {
    out_.open("if ({})",
              test.likely ? "cnc::all_hold(" + commas(conjuncts(test.condition)) + ")" : print(test.condition));
    write_and_close(test.body);
  }

  void visit(const loops::Count& count) {
    std::string times;
    for (const loops::Range& range : count.times) times += span(range) + ".size() * ";
    out_.line("steps += {};", times.empty() ? print(count.steps) : times + "(" + print(count.steps) + ")");
  }

  void visit(const loops::Move& move) {
    if (move.kind == loops::Move::Kind::select) {
      out_.line("{}.select({});", kernel_.buffers[move.buffer].name, print(move.wave));
    } else {
      out_.line("frame.streams->{}({}, {});", move.kind == loops::Move::Kind::load ? "load" : "store", move.buffer,
                print(move.wave));
    }
  }

  void visit(const loops::Accumulate& block) {
    const std::string type = type_of(block.values);
    const std::string spans = commas({span(block.waves), span(block.rows), span(block.columns)});
    const std::string& wave = name(block.waves.variable);
    const std::string& row = name(block.rows.variable);
    const std::string& column = name(block.columns.variable);
    out_.open("{}", block.otherwise.empty() ? "" : fmt::format("if (cnc::gains_from_registers<{}>({}))", type, spans));
    std::string copies;
    for (const loops::Accumulate::Operand& operand : block.packed) {
      out_.line("alignas(64) {} {}_storage[cnc::block_depth * cnc::block_columns<{}>];", type_of(operand.from),
                local(operand.local), type);
      out_.line("auto* const {0} = {0}_storage;", local(operand.local));
      copies += fmt::format("{}[{}] = {}; ", local(operand.local), name(block.slot), scope_.place(operand.from));
    }
    out_.line("const auto place_of = [&](Index {}, Index {}) {} -> auto& {{ return {}; }};", row, column, always_inline,
              scope_.place(block.values));
    // These capture copies, so that no address of the kernel's own variables escapes.
    out_.line("const auto pack = [=](Index {}, Index {}, Index {}) {{ {}}};", wave, column, name(block.slot), copies);
    out_.open("const auto in_row = [=](Index {}, Index {}, const auto& use) {}", wave, row, always_inline);
    for (const loops::Accumulate::Operand& operand : block.shared) {
      out_.line("const cnc::InLanes<{}, {}> {}{{{}}};", type, type_of(operand.from), local(operand.local),
                scope_.place(operand.from));
    }
    out_.open("use([&]({} {}, Index {}, Index {}, Index {}) {}", type, local(block.value), column, name(block.slot),
              name(block.lane), always_inline);
    visit(block.call);
    out_.line("return {};", local(block.value));
    out_.close(");");
    out_.close(";");
    out_.line("cnc::accumulate(place_of, {}, pack, in_row);", spans);
    if (!block.otherwise.empty()) out_.reopen("else");
    write_and_close(block.otherwise);
  }

  void visit(const loops::Parts& parts) {
    const std::string type = scope_.type_of_buffer(parts.buffer);
    const std::string& wave = name(parts.waves.variable);
    const std::string& end = name(parts.end);
    const auto pair = [&](loops::Parts::Bounds bounds) { return name(bounds.lo) + ", " + name(bounds.hi); };
    const auto hide = [&](loops::Parts::Bounds bounds, std::string_view span) {
      out_.line("const Index {0} = {2}.first, {1} = {2}.last;", name(bounds.lo), name(bounds.hi), span);
    };
    out_.open("const auto content_of = [=](Index {}, cnc::Span rows, cnc::Span columns)", wave);
    hide(parts.rows, "rows");
    hide(parts.columns, "columns");
    out_.line("if ({}) return cnc::Content::mixed;", print(parts.mixed));
    out_.line("if (!({})) return cnc::Content::nothing;", print(parts.occupied));
    out_.line("return cnc::fits_registers<{}> && {} ? cnc::Content::accumulation : cnc::Content::mixed;", type,
              scope_.print.conjunct(parts.whole));
    out_.close(";");

    out_.open("for (Index start = {0}, {1}; start <= {2}; start = {1} + 1)", print(parts.waves.first), end,
              print(parts.waves.last));
    out_.line("{} = cnc::least(frame.streams->next_move(start), {});", end, print(parts.waves.last));
    out_.line("const cnc::Part whole{{{{{{start, {}}}, {{{}}}, {{{}}}}}}};", end, pair(parts.rows),
              pair(parts.columns));
    out_.open("for (cnc::TileParts parts(whole, {}, {}, content_of); parts.next();)",
              parts.cuts_rows ? "cnc::block_rows" : "0", parts.cuts_columns ? "cnc::block_columns<" + type + ">" : "0");
    hide(parts.part_waves, "parts.part()[0]");
    hide(parts.rows, "parts.part()[1]");
    hide(parts.columns, "parts.part()[2]");
    out_.open("if (parts.accumulates())");
    write(parts.accumulation);
    out_.line("continue;");
    out_.close();
    out_.open("for (Index {0} = {1}; {0} <= {2}; ++{0})", wave, name(parts.part_waves.lo), name(parts.part_waves.hi));
    write_and_close(parts.plane);
    out_.close();
    write_and_close(parts.moves);
  }

  CodeWriter& out_;
  int index_;
  const cnc::StagePlan& stage_;
  const loops::Kernel& kernel_;
  KernelScope scope_;
};

}  // namespace

void write_kernel(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int stage) {
  KernelWriter(out, graph, tiled, stage).write();
}

}  // namespace cncc::emit
