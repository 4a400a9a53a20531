#include "emit/instance.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "emit/bodies.hpp"
#include "poly/export.hpp"

namespace cncc::emit {
namespace {

using cnc::Expr;
using cnc::Index;
using passes::CellAccess;

std::string store(const KernelScope& scope, int buffer, std::string_view cell, std::string_view value) {
  const std::string reduction = scope.reduction_of_buffer(buffer);
  return reduction.empty() ? fmt::format("{} = {};", cell, value)
                           : fmt::format("cnc::reduce_into<{}>({}, {});", reduction, cell, value);
}

void feed(CodeWriter& out, const KernelScope& scope, int buffer, const std::string& arguments,
          const std::string& value) {
  out.line("if (b{}.wants({})) {}", buffer, arguments,
           store(scope, buffer, fmt::format("b{}({})", buffer, arguments), value));
}

class InstanceWriter {
 public:
  InstanceWriter(CodeWriter& out, const KernelScope& scope, const passes::KernelStatement& statement,
                 const InstanceForm& form)
      : out_(out),
        scope_(scope),
        statement_(statement),
        form_(form),
        action_(scope.tiled.flow.actions[statement.action]),
        tag_{scope.print.sizes, {}} {}

  void write() {
    if (action_.step < 0) {
      write_cell(statement_.writes[0].cells[0], cell_value(statement_.reads[0].cells[0], 0));
      return;
    }
    std::vector<std::string> definitions;
    for (std::size_t variable = 0; variable < action_.variables.size(); ++variable) {
      tag_.variables.push_back("v_" + action_.variables[variable]);
      definitions.push_back(tag_.variables.back() + " = " + scope_.print(statement_.tag[variable]));
    }
    if (!definitions.empty()) out_.line("const Index {};", commas(definitions));

    if (form_.on_device) {
      out_.line("const cnc::gpu::Instance instance{{site.fault, {}, {}, {{{}}}}};", string_literal(action_.name),
                tag_.variables.size(), commas(tag_.variables));
    } else {
      out_.open("try");
    }
    std::vector<std::string> arguments = tag_arguments();
    for (int read = 0; read < std::ssize(step().reads); ++read) arguments.push_back(bind_read(read));
    for (int write = 0; write < std::ssize(step().writes); ++write) arguments.push_back(bind_write(write));
    out_.line("{}({});", body_function(scope_.graph, action_.step), commas(arguments));
    for (int write = 0; write < std::ssize(step().writes); ++write) store_write(write);
    if (form_.on_device) return;
    out_.reopen("catch (...)");
    out_.line("cnc::step_failed({}, {{{}}});", string_literal(action_.name), commas(tag_.variables));
    out_.close();
  }

 private:
  [[nodiscard]] const ir::Step& step() const { return scope_.graph.steps[action_.step]; }

  [[nodiscard]] std::vector<std::string> tag_arguments() const {
    std::vector<std::string> arguments{"p"};
    arguments.insert(arguments.end(), tag_.variables.begin(), tag_.variables.end());
    return arguments;
  }

  [[nodiscard]] std::string fallback(int read) const {
    return fmt::format("{}({})", fallback_function(scope_.graph, action_.step, read), commas(tag_arguments()));
  }

  [[nodiscard]] std::string cell_value(const passes::CellRead& cell, int read) const {
    if (form_.interior && cell.usual) {
      const CellAccess* const access = cell.usual_access();
      return access != nullptr ? scope_.cell(*access) : fallback(read);
    }
    const int item = action_.step < 0 ? action_.partials : step().reads[read].choices[0].reference.item;
    std::string text;
    for (const passes::CellRead::Choice& choice : cell.choices) {
      const std::string value = scope_.cell(choice.access);
      const bool converts = scope_.stage.buffers[choice.access.buffer].item != item;
      const std::string typed = converts ? fmt::format("static_cast<{}>({})", scope_.type_of_item(item), value) : value;
      if (choice.condition == Expr::always() || (!cell.falls_back && &choice == &cell.choices.back()))
        return text + typed;
      text += fmt::format("{} ? {} : ", scope_.print(choice.condition), typed);
    }
    return text + fallback(read);
  }

  // The ranges of a reference. Its view's indices are called i0, i1, ...
  struct Ranges {
    std::string spans;                 // The name of their array.
    std::vector<std::string> indices;  // All of the item's.
    std::vector<std::string> ranged;

    [[nodiscard]] std::string span(std::size_t range) const { return fmt::format("{}[{}]", spans, range); }

    [[nodiscard]] std::string extent(std::size_t range, const std::vector<Index>& extents) const {
      return extents.empty() ? span(range) + ".size()" : std::to_string(extents[range]);
    }

    // Row-major.
    [[nodiscard]] std::string position(const std::vector<Index>& extents) const {
      std::string text;
      for (std::size_t range = 0; range < ranged.size(); ++range) {
        if (range > 0) text = fmt::format("({}) * {} + ", text, extent(range, extents));
        text += fmt::format("{}.offset({})", span(range), ranged[range]);
      }
      return text;
    }
  };

  [[nodiscard]] Ranges ranges_of(const std::string& name, const ir::Reference& reference) const {
    Ranges ranges{.spans = "spans_" + name};
    for (const ir::Key& key : reference.keys) {
      if (key.last) ranges.ranged.push_back(fmt::format("i{}", ranges.ranged.size()));
      ranges.indices.push_back(key.last ? ranges.ranged.back() : "(" + tag_(key.first) + ")");
    }
    return ranges;
  }

  Ranges declare_ranges(const std::string& name, const ir::Reference& reference) {
    std::vector<std::string> spans;
    for (const ir::Key& key : reference.keys) {
      if (key.last) spans.push_back(fmt::format("{{{}, {}}}", tag_(key.first), tag_(*key.last)));
    }
    Ranges ranges = ranges_of(name, reference);
    out_.line("std::array<cnc::Span, {}> {}{{{{{}}}}};", spans.size(), ranges.spans, commas(spans));
    return ranges;
  }

  std::string declare_view(const std::string& name, const Ranges& ranges, std::string_view result,
                           std::string_view value) {
    out_.line("cnc::{}Range view_{}({}{}, {}, [&](Index {}) __attribute__((always_inline)) -> {} {{ return {}; }});",
              form_.on_device ? "gpu::" : "", name, form_.on_device ? "instance, " : "", string_literal(name),
              ranges.spans, fmt::join(ranges.ranged, ", Index "), result, value);
    return "view_" + name;
  }

  // The arguments that reach the cell of those indices.
  [[nodiscard]] std::string cell_arguments(int buffer, const Ranges& ranges) const {
    const poly::AffineMap& layout = scope_.tiled.layouts[scope_.stage.buffers[buffer].item];
    const ExprPrinter print{scope_.print.sizes, ranges.indices};
    std::vector<std::string> cell;
    cell.reserve(layout.rows.size());
    for (const poly::AffineRow& row : layout.rows) cell.push_back(print(poly::to_expr(row, layout.variables)));
    return commas(cell);
  }

  std::string bind_read(int index) {
    const ir::Read& read = step().reads[index];
    const passes::KernelRead& lowered = statement_.reads[index];
    const ir::Reference& reference = read.choices.front().reference;
    const std::string type = scope_.type_of_item(reference.item);
    std::string name = "r_" + read.name;
    std::vector<std::string> values;
    values.reserve(lowered.cells.size());
    for (const passes::CellRead& cell : lowered.cells) {
      values.push_back(form_.operand ? form_.operand(index) : cell_value(cell, index));
    }
    // None of these is const: GCC would keep a const struct or array in memory, and not vectorise the loop.
    if (count_ranges(reference) == 0) {
      out_.line("{} {} = {};", type, name, values[0]);
      return name;
    }

    const Ranges ranges = declare_ranges(read.name, reference);
    if (!values.empty()) {
      out_.line("{} {}[] = {{{}}};", type, name, commas(values));
      return declare_view(read.name, ranges, type, fmt::format("{}[{}]", name, ranges.position(lowered.extents)));
    }
    std::string value = read.fallback ? fallback(index) : type + "{}";
    if (lowered.buffer) {
      const std::string cell = fmt::format("b{}({})", *lowered.buffer, cell_arguments(*lowered.buffer, ranges));
      const ExprPrinter print{scope_.print.sizes, ranges.indices};
      value =
          lowered.present == Expr::always() ? cell : fmt::format("{} ? {} : {}", print(lowered.present), cell, value);
    }
    return declare_view(read.name, ranges, type, value);
  }

  std::string bind_write(int index) {
    const ir::Write& write = step().writes[index];
    const passes::KernelWrite& lowered = statement_.writes[index];
    const passes::Dataflow& flow = scope_.tiled.flow;
    const std::string type = scope_.type_of_item(write.reference.item);
    const std::string reduction = reduction_operator(scope_.graph, flow.items[flow.written_item[write.reference.item]]);
    const std::string initial = reduction.empty() ? type + "{}" : reduction + "::identity()";
    std::string name = "w_" + write.name;
    if (count_ranges(write.reference) == 0) {
      out_.line("auto {} = {};", name, initial);
      return name;
    }

    const Ranges ranges = declare_ranges(write.name, write.reference);
    if (lowered.cells.empty()) {
      std::vector<std::string> extents;
      for (std::size_t range = 0; range < ranges.ranged.size(); ++range) extents.push_back(ranges.extent(range, {}));
      out_.line("const cnc::RangeValues<{}> {}({}, {});", type, name, fmt::join(extents, " * "), initial);
    } else {
      out_.line("{} {}[] = {{{}}};", type, name, commas(std::vector(lowered.cells.size(), initial)));
    }
    return declare_view(write.name, ranges, type + "&", fmt::format("{}[{}]", name, ranges.position(lowered.extents)));
  }

  void write_cell(const passes::CellWrite& cell, const std::string& value) {
    for (const passes::CellWrite::Piece& piece : cell.pieces) {
      if (piece.gathers && !form_.gather_slot.empty()) {
        out_.line("gathered{}[{}] = {};", gathered_++, form_.gather_slot, value);
        continue;
      }
      const bool only_assigns = piece.feeds.empty() && scope_.reduction_of_buffer(piece.home.buffer).empty();
      if (form_.interior && only_assigns && piece.condition == Expr::always()) {
        out_.line("cnc::put({}, {});", scope_.cell(piece.home), value);
        continue;
      }
      if (piece.condition != Expr::always()) out_.open("if ({})", scope_.print(piece.condition));
      write_stores(out_, scope_, piece, value);
      if (piece.condition != Expr::always()) out_.close();
    }
  }

  void store_write(int index) {
    const ir::Write& write = step().writes[index];
    const passes::KernelWrite& lowered = statement_.writes[index];
    const std::string name = "w_" + write.name;
    out_.line("cnc::keep_unfused({}, {});", name, index);
    if (form_.operand) {
      out_.line("return {};", name);
      return;
    }
    for (std::size_t cell = 0; cell < lowered.cells.size(); ++cell) {
      write_cell(lowered.cells[cell], lowered.extents.empty() ? name : fmt::format("{}[{}]", name, cell));
    }
    if (!lowered.buffer) return;

    const Ranges ranges = ranges_of(write.name, write.reference);
    for (std::size_t range = 0; range < ranges.ranged.size(); ++range) {
      out_.open("for (Index {0} = {1}.first; {0} <= {1}.last; ++{0})", ranges.ranged[range], ranges.span(range));
    }
    if (write.condition != Expr::always()) out_.line("if (!({})) break;", tag_(write.condition));
    const std::string value = fmt::format("{}[{}]", name, ranges.position({}));
    const std::string arguments = cell_arguments(*lowered.buffer, ranges);
    out_.line("{}", store(scope_, *lowered.buffer, fmt::format("b{}({})", *lowered.buffer, arguments), value));
    for (const int buffer : lowered.feeds) feed(out_, scope_, buffer, arguments, value);
    for (std::size_t range = 0; range < ranges.ranged.size(); ++range) out_.close();
  }

  CodeWriter& out_;
  const KernelScope& scope_;
  const passes::KernelStatement& statement_;
  const InstanceForm& form_;
  const passes::Action& action_;
  ExprPrinter tag_;  // Over the step's variables.
  int gathered_ = 0;
};

}  // namespace

std::string reduction_operator(const ir::Graph& graph, const passes::FlowItem& item) {
  constexpr std::array names{"", "Sum", "Product", "Minimum", "Maximum"};
  if (item.reduction == ir::Reduction::none) return {};
  return fmt::format("cnc::{}<{}>", names.at(static_cast<int>(item.reduction)), item_type(graph, item.declared));
}

std::string KernelScope::type_of_item(int item) const { return item_type(graph, tiled.flow.items[item].declared); }

std::string KernelScope::reduction_of_buffer(int buffer) const {
  return reduction_operator(graph, tiled.flow.items[stage.buffers[buffer].item]);
}

std::string KernelScope::cell(const CellAccess& access) const {
  if (access.distance.empty()) return fmt::format("b{}({})", access.buffer, commas(print(access.cell)));
  std::vector<std::string> position;
  for (auto axis = stage.loops.begin() + 1; axis != stage.loops.end(); ++axis) {
    const Index behind = access.distance[*axis];
    position.push_back(print.variables[*axis] + (behind == 0 ? "" : fmt::format(" - {}", behind)));
  }
  const Index back = std::inner_product(stage.wave.begin(), stage.wave.end(), access.distance.begin(), Index{0});
  return fmt::format("b{}.at<{}>({})", access.buffer, back, commas(position));
}

void write_instance(CodeWriter& out, const KernelScope& scope, const passes::KernelStatement& statement,
                    const InstanceForm& form) {
  InstanceWriter(out, scope, statement, form).write();
}

void write_stores(CodeWriter& out, const KernelScope& scope, const passes::CellWrite::Piece& piece,
                  const std::string& value) {
  out.line("{}", store(scope, piece.home.buffer, scope.cell(piece.home), value));
  for (const CellAccess& fed : piece.feeds) {
    if (fed.distance.empty()) {
      feed(out, scope, fed.buffer, commas(scope.print(fed.cell)), value);
    } else {
      out.line("{} = {};", scope.cell(fed), value);
    }
  }
}

std::vector<const passes::CellWrite::Piece*> gathering_writes(const passes::KernelStatement& statement) {
  std::vector<const passes::CellWrite::Piece*> pieces;
  for (const passes::KernelWrite& write : statement.writes) {
    for (const passes::CellWrite& cell : write.cells) {
      for (const passes::CellWrite::Piece& piece : cell.pieces) {
        if (piece.gathers) pieces.push_back(&piece);
      }
    }
  }
  return pieces;
}

}  // namespace cncc::emit
