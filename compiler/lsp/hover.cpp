#include "lsp/hover.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cncc::lsp {
namespace {

// The fence is longer than any in the text, which may hold comments.
std::string code_block(std::string_view text) {
  const std::string fence(3 + std::ranges::count(text, '`'), '`');
  return fmt::format("{0}cnc\n{1}\n{0}\n", fence, text);
}

std::string accesses_text(const Document& document, std::string_view verb, const std::vector<Symbol::Access>& all) {
  if (all.empty()) return fmt::format("\n{} by nothing.\n", verb);
  std::vector<std::string> lines;
  for (const auto& [who, reference] : all) lines.push_back(fmt::format("{} {}", who, document.sources.text(reference)));
  return fmt::format("\n{} by:\n{}", verb, code_block(fmt::format("{}", fmt::join(lines, "\n"))));
}

std::string stage_text(const StageSummary& stage, int number, const std::string& step) {
  std::vector<std::string> others;
  for (const std::string& name : stage.steps) {
    if (name != step) others.push_back("`" + name + "`");
  }
  std::string text =
      fmt::format("\nRuns in stage {}{}{}.\n", number, others.empty() ? "" : ", with ", fmt::join(others, ", "));
  if (stage.main_step != step && !stage.axes.empty()) {
    text += fmt::format("The axes are in the variables of `{}`.\n", stage.main_step);
  }
  using enum cnc::AxisPlan::Kind;
  for (const auto& [kind, label] :
       {std::pair{sequential, "In sequence along"}, {tiled, "Tiled along"}, {whole, "Not cut along"}}) {
    std::vector<std::string> names;
    for (const cnc::AxisPlan& axis : stage.axes) {
      if (axis.kind == kind) names.push_back("`" + axis.name + "`");
    }
    if (!names.empty()) text += fmt::format("- {} {}\n", label, fmt::join(names, ", "));
  }
  return text;
}

std::string tiling_text(const std::string& step, const Verdict* verdict) {
  if (verdict == nullptr) return "\nIts tiling is still being worked out.\n";
  if (verdict->diagnostics.has_errors()) return "\nIts tiling is not known while the graph has errors.\n";
  std::string text;
  int number = 0;
  for (const StageSummary& stage : verdict->stages) {
    ++number;
    if (std::ranges::count(stage.steps, step) > 0) text += stage_text(stage, number, step);
  }
  return text.empty() ? "\nIt has no instances, whatever the sizes.\n" : text;
}

}  // namespace

std::string hover_text(const Document& document, const Symbol& symbol, const Verdict* verdict) {
  std::string declaration = code_block(symbol.declaration);
  switch (symbol.kind) {
    case Symbol::Kind::item:
      return declaration + accesses_text(document, "Written", symbol.writers) +
             accesses_text(document, "Read", symbol.readers);
    case Symbol::Kind::step:
      return declaration + tiling_text(symbol.name, verdict);
    case Symbol::Kind::file:
      return code_block(document.sources.file(symbol.declared.file).path().string());
    case Symbol::Kind::size:
      return declaration + "\nA size: a 64-bit integer, 0 or more, set at run time.\n";
    default:
      return declaration;
  }
}

}  // namespace cncc::lsp
