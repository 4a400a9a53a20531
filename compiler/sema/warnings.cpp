#include "sema/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/cpp_text.hpp"

namespace cncc::sema {
namespace {

bool writes_any(const ir::Step& step, const std::vector<bool>& items) {
  return std::ranges::any_of(step.writes, [&](const ir::Write& write) { return items[write.reference.item]; });
}

// The items that an output holds, or that a step reads to make some other item.
std::vector<bool> consumed_items(const ir::Graph& graph) {
  std::vector<bool> consumed(graph.items.size());
  for (const ir::Array& output : graph.outputs) consumed[output.reference.item] = true;
  for (const ir::Step& step : graph.steps) {
    for (const ir::Read& read : step.reads) {
      for (const ir::Choice& choice : read.choices) {
        const auto is_other = [&](const ir::Write& write) { return write.reference.item != choice.reference.item; };
        if (std::ranges::any_of(step.writes, is_other)) consumed[choice.reference.item] = true;
      }
    }
  }
  return consumed;
}

void warn_unassigned(const ir::Step& step, Diagnostics& diagnostics) {
  const std::vector<std::string_view> tokens = syntax::cpp_tokens(step.body.text);
  for (const ir::Write& write : step.writes) {
    if (std::ranges::count(tokens, write.name) > 0) continue;
    diagnostics.report(Code::unassigned_write, write.reference.range,
                       fmt::format("the body of ({}) never mentions '{}'", step.name, write.name),
                       fmt::format("assign it: {} = ...;", write.name));
  }
}

// A block that starts from another may rightly be left as it is.
void warn_unassigned(const ir::CoarseStep& coarse, Diagnostics& diagnostics) {
  const std::vector<std::string_view> tokens = syntax::cpp_tokens(coarse.body.text);
  for (const ir::CoarseStep::Block& block : coarse.blocks) {
    if (block.source || std::ranges::count(tokens, block.name) > 0) continue;
    diagnostics.report(Code::unassigned_write, block.own().range,
                       fmt::format("the body of this coarse step never mentions '{}'", block.name));
  }
}

}  // namespace

void warn(const ir::Graph& graph, int file, const std::set<std::string>& idle_items, Diagnostics& diagnostics) {
  std::vector<bool> consumed = consumed_items(graph);
  for (std::size_t item = 0; item < graph.items.size(); ++item) {
    if (graph.items[item].is_hidden || idle_items.contains(graph.items[item].name)) consumed[item] = true;
  }
  std::vector<bool> excused = consumed;  // Or blamed on a step already.
  for (const ir::Step& step : graph.steps) {
    if (step.range.file != file || step.is_port) continue;
    warn_unassigned(step, diagnostics);
    const bool is_used = writes_any(step, consumed);
    if (!is_used) {
      diagnostics.report(Code::unused_step, step.range, fmt::format("nothing uses what ({}) writes", step.name),
                         fmt::format("to see it, make it an output: env <- [{} ...];",
                                     graph.items[step.writes[0].reference.item].name));
      for (const ir::Write& write : step.writes) excused[write.reference.item] = true;
    }
  }
  for (const ir::CoarseStep& coarse : graph.coarse_steps) {
    if (coarse.range.file == file) warn_unassigned(coarse, diagnostics);
  }
  for (std::size_t number = 0; number < graph.items.size(); ++number) {
    const ir::Item& item = graph.items[number];
    if (item.range.file != file || excused[number]) continue;
    diagnostics.report(Code::unused_item, item.range, fmt::format("nothing reads [{}]", item.name));
  }
}

}  // namespace cncc::sema
