#include "emit/register_block.hpp"

#include <fmt/ranges.h>

namespace cncc::emit {
namespace {

class BlockWriter {
 public:
  BlockWriter(CodeWriter& out, const KernelScope& scope, const passes::Kernel& kernel)
      : out_(out),
        scope_(scope),
        kernel_(kernel),
        block_(kernel.register_block.value()),
        statement_(kernel.statements[block_.statement]),
        loops_(scope.stage.loops),
        row_(loops_.end()[-2]),
        column_(loops_.back()),
        buffer_(statement_.writes[0].cells[0].pieces[0].home.buffer),
        type_(scope.type_of_buffer(buffer_)) {}

  void write(const std::function<void()>& write_plane) {
    write_content_test();
    out_.open("for (Index start = lo{0} - {1}, end; start <= hi{0}; start = end + 1)", loops_[0], kernel_.reach());
    out_.line("end = cnc::least(frame.streams->next_move(start), hi{});", loops_[0]);
    out_.line("const cnc::Part whole{{{{{{start, end}}, {{lo{0}, hi{0}}}, {{lo{1}, hi{1}}}}}}};", row_, column_);
    out_.open("for (cnc::TileParts parts(whole, {}, {}, content_of); parts.next();)",
              block_.cuts_rows ? "cnc::block_rows" : "0",
              block_.cuts_columns ? fmt::format("cnc::block_columns<{}>", type_) : "0");
    out_.line("const cnc::Span waves = parts.part()[0], rows = parts.part()[1], columns = parts.part()[2];");
    declare_bounds();
    out_.open("if (parts.accumulates())");
    write_accumulation();
    out_.line("continue;");
    out_.close();
    out_.open("for (Index wave = waves.first; wave <= waves.last; ++wave)");
    write_plane();
    out_.close();
    out_.close();
    for (const passes::Stream& stream : kernel_.streams) {
      out_.line("frame.streams->load({}, end);", stream.buffer);
      out_.line("frame.streams->store({}, end);", stream.buffer);
    }
    out_.close();
  }

 private:
  // These hide the tile's own.
  void declare_bounds() {
    out_.line("const Index lo{0} = rows.first, hi{0} = rows.last, lo{1} = columns.first, hi{1} = columns.last;", row_,
              column_);
  }

  void write_content_test() {
    out_.open("const auto content_of = [=](Index wave, cnc::Span rows, cnc::Span columns)");
    declare_bounds();
    for (const passes::KernelStatement& other : kernel_.statements) {
      if (&other == &statement_) continue;
      for (const passes::Nest& nest : other.nests)
        out_.line("if ({}) return cnc::Content::mixed;", scope_.print(nest.guard));
    }
    out_.line("if (!({})) return cnc::Content::nothing;", scope_.print(statement_.nests[0].guard));
    out_.line("return cnc::fits_registers<{}> && {} ? cnc::Content::accumulation : cnc::Content::mixed;", type_,
              scope_.print.conjunct(block_.whole_plane));
    out_.close(";");
  }

  void write_accumulation() {
    const auto between = std::span(loops_).subspan(1, loops_.size() - 3);
    std::vector<std::string> corner;
    out_.line("b{}.select(waves.first);", buffer_);
    for (const int axis : between) {
      out_.open("for (Index x{0} = lo{0}; x{0} <= hi{0}; ++x{0})", axis);
      corner.push_back(fmt::format("x{}", axis));
    }
    write_lambdas();
    corner.insert(corner.end(), {"rows.first", "columns.first"});
    out_.line("cnc::accumulate(&b{0}.at<0>({1}), b{0}.row_stride(), waves, rows, columns, pack, in_row);", buffer_,
              commas(corner));
    out_.line("steps += waves.size() * rows.size() * columns.size();");
    for (std::size_t loop = 0; loop < between.size(); ++loop) out_.close();
  }

  [[nodiscard]] const passes::CellAccess& access(int read) const {
    return *statement_.reads[read].cells[0].usual_access();
  }

  [[nodiscard]] bool packed(int read) const {
    return read != block_.accumulated_read && follows(access(read), column_);
  }

  void write_lambdas() {
    std::string copies;
    for (int read = 0; read < std::ssize(statement_.reads); ++read) {
      if (!packed(read)) continue;
      out_.line("alignas(64) {} storage{}[cnc::block_depth * cnc::block_columns<{}>];",
                scope_.type_of_buffer(access(read).buffer), read, type_);
      out_.line("auto* const packed{0} = storage{0};", read);
      copies += fmt::format("packed{}[slot] = {}; ", read, scope_.cell(access(read)));
    }
    // Copies, so that no address of the kernel's own variables escapes.
    out_.line("const auto pack = [=](Index x{}, Index x{}, Index slot) {{ {}}};", loops_[0], column_, copies);
    out_.open("const auto in_row = [=](Index x{}, Index x{}, const auto& use) __attribute__((always_inline))",
              loops_[0], row_);
    for (int read = 0; read < std::ssize(statement_.reads); ++read) {
      if (read == block_.accumulated_read || packed(read)) continue;
      out_.line("const cnc::InLanes<{}, {}> shared{}{{{}}};", type_, scope_.type_of_buffer(access(read).buffer), read,
                scope_.cell(access(read)));
    }
    out_.open("use([&]({} value, Index x{}, Index slot, Index lane) __attribute__((always_inline))", type_, column_);
    const auto operand = [&](int read) {
      if (read == block_.accumulated_read) return std::string("value");
      return packed(read) ? fmt::format("packed{}[slot]", read) : fmt::format("shared{}[lane]", read);
    };
    write_instance(out_, scope_, statement_, {.interior = true, .operand = operand});
    out_.close(");");
    out_.close(";");
  }

  CodeWriter& out_;
  const KernelScope& scope_;
  const passes::Kernel& kernel_;
  const passes::RegisterBlock& block_;
  const passes::KernelStatement& statement_;
  const std::vector<int>& loops_;
  int row_;  // Axes.
  int column_;
  int buffer_;  // That of the values.
  std::string type_;
};

}  // namespace

void write_blocked_waves(CodeWriter& out, const KernelScope& scope, const passes::Kernel& kernel,
                         const std::function<void()>& write_plane) {
  BlockWriter(out, scope, kernel).write(write_plane);
}

}  // namespace cncc::emit
