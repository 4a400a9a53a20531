#include "emit/step_bindings.hpp"

#include "emit/bodies.hpp"
#include "ir/expressions.hpp"

namespace cncc::emit {
namespace {

// 0 unless the number of cells is constant, and small enough to copy for every step.
ir::Index few_cells(const ir::Reference& reference) {
  constexpr ir::Index most = 125;
  ir::Index cells = 1;
  for (const ir::Key& key : reference.keys) {
    if (!key.last) continue;
    const ir::Expr length = ir::length(key);
    if (!ir::is_constant(length) || length.value < 1 || length.value > most / cells) return 0;
    cells *= length.value;
  }
  return cells;
}

}  // namespace

std::vector<StepBinding> bindings_of(const ir::Step& step) {
  std::vector<StepBinding> bindings;
  for (const ir::Read& read : step.reads) bindings.push_back({read.name, read.choices.front().reference});
  for (const ir::Write& write : step.writes) bindings.push_back({write.name, write.reference, /*is_write=*/true});
  return bindings;
}

std::string parameter(const ir::Graph& graph, const StepBinding& binding) {
  if (count_ranges(binding.reference) > 0) return "const auto& " + binding.name;
  return fmt::format("{}{}& {}", binding.is_write ? "" : "const ", item_type(graph, binding.reference.item),
                     binding.name);
}

std::string debugger_parameter(const ir::Graph& graph, const StepBinding& binding) {
  const std::string type = item_type(graph, binding.reference.item) + (binding.is_write ? "&" : "");
  const int ranges = count_ranges(binding.reference);
  if (ranges == 0) return fmt::format("{}{} {}", binding.is_write ? "" : "const ", type, binding.name);
  if (const ir::Index cells = few_cells(binding.reference); cells > 0 && !binding.is_write)
    return fmt::format("const cnc::SmallDebugView<{}, {}, {}>& {}", type, ranges, cells, binding.name);
  return fmt::format("const cnc::DebugView<{}, {}>& {}", type, ranges, binding.name);
}

std::string view_arguments(const std::string& name, const std::string& view, const ir::Reference& reference,
                           const ExprPrinter& print) {
  std::vector<std::string> spans;
  for (const ir::Key& key : reference.keys) {
    if (key.last) spans.push_back(fmt::format("cnc::Span{{{}, {}}}", print(key.first), print(*key.last)));
  }
  return fmt::format("{}, {}, {{{}}}", string_literal(name), view, commas(spans));
}

}  // namespace cncc::emit
