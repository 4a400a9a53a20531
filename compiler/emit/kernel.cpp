#include "emit/kernel.hpp"

#include <algorithm>

#include "emit/bodies.hpp"
#include "emit/instance.hpp"
#include "emit/register_block.hpp"

namespace cncc::emit {
namespace {

using cnc::Expr;
using cnc::Index;
using passes::KernelStatement;
using passes::Nest;

constexpr std::string_view always_inline = "__attribute__((always_inline))";

ExprPrinter kernel_printer(const ir::Graph& graph, int axes) {
  const passes::KernelVariables variables{axes};
  ExprPrinter print{size_members(graph, "p"), std::vector<std::string>(variables.count())};
  print.variables[variables.wave()] = "wave";
  for (int axis = 0; axis < axes; ++axis) {
    print.variables[axis] = fmt::format("x{}", axis);
    print.variables[variables.lo(axis)] = fmt::format("lo{}", axis);
    print.variables[variables.hi(axis)] = fmt::format("hi{}", axis);
  }
  return print;
}

std::string extreme(std::string_view which, const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts[0] : fmt::format("cnc::{}({})", which, commas(parts));
}

class KernelWriter {
 public:
  KernelWriter(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int index)
      : out_(out),
        index_(index),
        stage_(tiled.plan.stages[index]),
        kernel_(tiled.kernels[index]),
        scope_{graph, tiled, stage_, kernel_printer(graph, static_cast<int>(stage_.axes.size()))} {}

  void write() {
    out_.blank();
    out_.line("// ({})", fmt::join(stage_.steps, "), ("));
    out_.open("Index stage{}(const cnc::TileFrame& frame)", index_);
    declare_tile();
    out_.line("Index steps = 0;");
    if (kernel_.register_block) {
      write_blocked_waves(out_, scope_, kernel_, [&] {
        select_planes();
        write_statements();
      });
    } else {
      write_shared_loops();
    }
    out_.line("return steps;");
    out_.close();
  }

 private:
  [[nodiscard]] int depth() const { return static_cast<int>(stage_.loops.size()); }
  [[nodiscard]] std::string variable(int loop) const { return fmt::format("x{}", stage_.loops[loop]); }
  [[nodiscard]] std::string print(const Expr& expr) const { return scope_.print(expr); }

  [[nodiscard]] std::vector<std::string> conjuncts(const Expr& condition) const {
    return condition.op == Expr::Op::all ? scope_.print(condition.operands) : std::vector{print(condition)};
  }

  // The wave of a point, whose coordinates `pattern` names.
  [[nodiscard]] std::string wave_of(const std::string& pattern) const {
    std::vector<std::string> terms;
    for (std::size_t axis = 0; axis < stage_.wave.size(); ++axis) {
      if (stage_.wave[axis] != 0) terms.push_back(fmt::format(fmt::runtime(pattern), axis));
    }
    return fmt::format("{}", fmt::join(terms, " + "));
  }

  void declare_tile() {
    out_.line("const auto p = cnc_Parameters::of(*frame.arguments);");
    for (std::size_t axis = 0; axis < stage_.axes.size(); ++axis) {
      const bool fixed = stage_.axes[axis].kind == cnc::AxisPlan::Kind::sequential;
      out_.line("const Index {1}{0} = frame.box->lo[{0}], hi{0} = frame.box->hi[{0}];  // {2}", axis,
                fixed ? "x" : "lo", stage_.axes[axis].name);
    }
    for (int index = 0; index < std::ssize(stage_.buffers); ++index) {
      const cnc::BufferPlan& buffer = stage_.buffers[index];
      if (buffer.planes > 0) {
        out_.line("cnc::{1}<{2}, {3}, {4}, {5}> b{0}(frame.buffers[{0}], {6});", index,
                  buffer.turns() ? "Rings" : "Planes", scope_.type_of_buffer(index), buffer.planes, buffer.drift,
                  fmt::join(stage_.loops, ", "), wave_of(fmt::format("frame.buffers[{}].box.lo[{{}}]", index)));
      } else {
        out_.line("const cnc::Cells<{1}, {2}, {3}, {4}> b{0}(frame.buffers[{0}]);", index, scope_.type_of_buffer(index),
                  scope_.tiled.plan.items[buffer.item].dimensions, buffer.unit_dimension, buffer.unit_stride);
      }
    }
  }

  // The axis that the wave stands in for.
  void declare_follower() {
    if (stage_.wave.empty()) return;
    std::string value = "wave";
    for (int loop = 1; loop < depth(); ++loop) {
      if (stage_.wave[stage_.loops[loop]] != 0) value += " - " + variable(loop);
    }
    out_.line("const Index {} = {};", variable(0), value);
  }

  void select_planes() {
    for (const passes::Stream& stream : kernel_.streams) out_.line("b{}.select(wave);", stream.buffer);
  }

  void write_statements() {
    for (const KernelStatement& statement : kernel_.statements) {
      for (const Nest& nest : statement.nests) write_nest(statement, nest);
    }
  }

  void write_shared_loops() {
    for (int loop = 0; loop < kernel_.shared_loops; ++loop) open_shared_loop(loop);
    if (kernel_.shared_loops == depth()) declare_follower();
    write_statements();
    for (int loop = kernel_.shared_loops - 1; loop >= 0; --loop) {
      if (loop == 0) finish_plane();
      out_.close();
    }
  }

  void open_shared_loop(int loop) {
    if (loop > 0 || stage_.wave.empty()) {
      out_.open("for (Index x{0} = lo{0}; x{0} <= hi{0}; ++x{0})", stage_.loops[loop]);
      return;
    }
    out_.open("for (Index wave = {} - {}; wave <= {}; ++wave)", wave_of("lo{}"), kernel_.reach(), wave_of("hi{}"));
    select_planes();
    for (const passes::Stream& stream : kernel_.streams) {
      if (!stream.loads_afterwards) out_.line("frame.streams->load({}, wave);", stream.buffer);
    }
  }

  void finish_plane() {
    for (const passes::Stream& stream : kernel_.streams) {
      if (stream.loads_afterwards) out_.line("frame.streams->load({}, wave);", stream.buffer);
      out_.line("frame.streams->store({}, wave);", stream.buffer);
    }
  }

  // Neither a node that combines a reduction nor the port of a used graph is a step of the user's.
  void count_steps(const KernelStatement& statement, std::string_view count) {
    const int step = scope_.tiled.flow.actions[statement.action].step;
    if (step >= 0 && !scope_.graph.steps[step].is_port) out_.line("steps += {};", count);
  }

  void write_nest(const KernelStatement& statement, const Nest& nest) {
    out_.open("if (cnc::all_hold({}))", commas(conjuncts(nest.guard)));
    if (nest.loops.empty()) {
      write_point(statement, nest, {});
      if (nest.filter == Expr::always()) count_steps(statement, "1");
      out_.close();
      return;
    }
    for (std::size_t own = 0; own + 1 < nest.loops.size(); ++own) {
      out_.open(fmt::runtime(kernel_.rows_descend ? "for (Index {0} = {2}, first_{0} = {1}; {0} >= first_{0}; --{0})"
                                                  : "for (Index {0} = {1}, last_{0} = {2}; {0} <= last_{0}; ++{0})"),
                variable(kernel_.shared_loops + static_cast<int>(own)),
                extreme("greatest", scope_.print(nest.loops[own].lower)),
                extreme("least", scope_.print(nest.loops[own].upper)));
    }
    write_row(statement, nest);
    for (std::size_t own = 0; own < nest.loops.size(); ++own) out_.close();
  }

  // The innermost loop. Its interior runs apart, with no tests.
  void write_row(const KernelStatement& statement, const Nest& nest) {
    const auto declare = [&](std::string_view prefix, const std::vector<std::string>& lower,
                             const std::vector<std::string>& upper) {
      std::string first = extreme("greatest", lower);
      std::string last = extreme("least", upper);
      if (nest.stride > 1) {
        first = fmt::format("cnc::round_up({}, {}, {})", first, nest.stride, print(nest.phase));
        last = fmt::format("cnc::round_down({}, {}, {})", last, nest.stride, print(nest.phase));
      }
      out_.line("const Index {0}first = {1}, {0}last = {2};", prefix, first, last);
    };
    declare("", scope_.print(nest.loops.back().lower), scope_.print(nest.loops.back().upper));
    if (nest.filter == Expr::always()) {
      count_steps(statement, fmt::format("cnc::greatest((last - first){} + 1, 0)",
                                         nest.stride > 1 ? fmt::format(" / {}", nest.stride) : ""));
    }
    if (!statement.interior) {
      write_plain_run(statement, nest, "first", "last");
      return;
    }
    const auto with = [&](const std::vector<Expr>& parts, const std::string& own) {
      std::vector<std::string> all = scope_.print(parts);
      all.push_back(own);
      return all;
    };
    declare("inner_", with(statement.interior->innermost.lower, "first"),
            with(statement.interior->innermost.upper, "last"));
    std::vector<std::string> tests = conjuncts(statement.interior->guard);
    tests.emplace_back("inner_first <= inner_last");
    out_.line("const bool has_interior = cnc::all_hold({});", commas(tests));
    const bool independent = statement.vectorised && gathering_writes(statement).empty();
    if (independent && nest.stride == 1) {
      out_.open("cnc::row_borders(first, last, has_interior, inner_first, inner_last, [&](Index {}) {}",
                variable(depth() - 1), always_inline);
      write_point(statement, nest, {});
      out_.close(");");
      out_.open("if (has_interior)");
      write_plain_run(statement, nest, "inner_first", "inner_last");
      out_.close();
      return;
    }
    out_.open(
        "for (Index from = first, to = has_interior ? inner_first - 1 : last;; from = inner_last + {}, to = last)",
        nest.stride);
    if (independent) out_.line("CNC_INDEPENDENT");
    out_.open("for (Index {0} = from; {0} <= to; {0} += {1})", variable(depth() - 1), nest.stride);
    write_point(statement, nest, {});
    out_.close();
    out_.line("if (to == last) break;");
    write_plain_run(statement, nest, "inner_first", "inner_last");
    out_.close();
  }

  void write_plain_run(const KernelStatement& statement, const Nest& nest, std::string first, std::string last) {
    const bool plain = statement.vectorised && nest.filter == Expr::always() && nest.stride == 1;
    const auto gathering = gathering_writes(statement);
    const std::string index = variable(depth() - 1);
    InstanceForm form{.interior = true};
    if (plain && statement.repeatable) {
      out_.open("const auto stored = [&](Index {}) {} -> auto&", index, always_inline);
      declare_follower();
      out_.line("return {};", scope_.cell(statement.writes[0].cells[0].pieces[0].home));
      out_.close(";");
      out_.open("cnc::vector_row({}, {}, stored, [&](Index {}) {}", first, last, index, always_inline);
      write_point(statement, nest, form);
      out_.close(");");
      return;
    }
    if (plain && !gathering.empty()) {
      out_.open("for (Index start = {}; start <= {}; start += cnc::gathered_values)", first, last);
      out_.line("const Index end = cnc::least(start + cnc::gathered_values - 1, {});", last);
      for (std::size_t array = 0; array < gathering.size(); ++array) {
        out_.line("{} gathered{}[cnc::gathered_values];", scope_.type_of_buffer(gathering[array]->home.buffer), array);
      }
      first = "start";
      last = "end";
      form.gather_slot = index + " - start";
    }
    if (plain || (statement.vectorised && gathering.empty())) out_.line("CNC_INDEPENDENT");
    out_.open("for (Index {0} = {1}; {0} <= {2}; {0} += {3})", index, first, last, nest.stride);
    write_point(statement, nest, form);
    out_.close();
    if (form.gather_slot.empty()) return;

    out_.line("const Index {} = start;", index);
    declare_follower();
    for (std::size_t array = 0; array < gathering.size(); ++array) {
      out_.line("const auto row{1} = cnc::reduce_row<{0}>(gathered{1}, end - start + 1);",
                scope_.reduction_of_buffer(gathering[array]->home.buffer), array);
      write_stores(out_, scope_, *gathering[array], fmt::format("row{}", array));
    }
    out_.close();
  }

  void write_point(const KernelStatement& statement, const Nest& nest, const InstanceForm& form) {
    if (!nest.loops.empty()) declare_follower();
    if (nest.filter != Expr::always()) out_.open("if ({})", print(nest.filter));
    write_instance(out_, scope_, statement, form);
    if (nest.filter == Expr::always()) return;
    count_steps(statement, "1");
    out_.close();
  }

  CodeWriter& out_;
  int index_;
  const cnc::StagePlan& stage_;
  const passes::Kernel& kernel_;
  KernelScope scope_;
};

}  // namespace

void write_kernel(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int stage) {
  KernelWriter(out, graph, tiled, stage).write();
}

}  // namespace cncc::emit
