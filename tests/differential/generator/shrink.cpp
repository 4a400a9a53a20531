#include <functional>
#include <utility>

#include "differential/generator/trial.hpp"

namespace cncc::test {
namespace {

using Edit = std::function<void(RandomGraph&)>;

template <class T>
void erase_at(std::vector<T>& all, std::size_t position) {
  all.erase(all.begin() + static_cast<std::ptrdiff_t>(position));
}

// The larger removals come first.
std::vector<Edit> removals(const ir::Graph& graph) {
  std::vector<Edit> edits;
  if (!graph.tiles.empty()) edits.emplace_back([](RandomGraph& random) { random.graph.tiles.clear(); });
  for (std::size_t step = 0; step < graph.steps.size(); ++step) {
    if (!graph.tiles.empty() && std::cmp_equal(graph.tiles[0].step, step)) continue;
    edits.emplace_back([=](RandomGraph& random) {
      for (ir::TileDirective& line : random.graph.tiles) line.step -= std::cmp_greater(line.step, step) ? 1 : 0;
      erase_at(random.graph.steps, step);
      erase_at(random.secrets, step);
    });
  }
  for (std::size_t step = 0; step < graph.steps.size(); ++step) {
    for (std::size_t read = 0; read < graph.steps[step].reads.size(); ++read) {
      edits.emplace_back([=](RandomGraph& random) { erase_at(random.graph.steps[step].reads, read); });
      if (graph.steps[step].reads[read].choices.size() == 1) continue;
      edits.emplace_back([=](RandomGraph& random) { random.graph.steps[step].reads[read].choices.pop_back(); });
    }
    if (graph.steps[step].writes.size() == 1) continue;
    edits.emplace_back([=](RandomGraph& random) { random.graph.steps[step].writes.pop_back(); });
  }
  for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
    edits.emplace_back([=](RandomGraph& random) { erase_at(random.graph.outputs, output); });
  }
  for (std::size_t input = 0; input < graph.inputs.size(); ++input) {
    edits.emplace_back([=](RandomGraph& random) { erase_at(random.graph.inputs, input); });
  }
  return edits;
}

// Lets a producer be removed: its readers then take a value.
RandomGraph with_fallbacks(RandomGraph random) {
  for (ir::Step& step : random.graph.steps) {
    for (ir::Read& read : step.reads) read.fallback = read.fallback.value_or(ir::Value{{"0"}});
  }
  for (ir::Array& output : random.graph.outputs) output.fallback = output.fallback.value_or(ir::Value{{"0"}});
  return random;
}

// The simplest come first, and the setting itself last.
std::vector<Setting> simpler_settings(const Setting& setting) {
  std::vector<Setting> settings;
  for (const ir::Index most : {1, 2, 3, 5, 8, 100}) {
    Setting smaller = setting;
    for (ir::Index& size : smaller.sizes) size = std::min(size, most);
    Setting alone{smaller.sizes, smaller.tile, smaller.options};
    std::erase_if(alone.options, [](const std::string& word) { return word.starts_with("--place"); });
    settings.push_back(alone);
    if (setting.ranks > 1) settings.push_back(smaller);
  }
  return settings;
}

}  // namespace

void shrink(RandomGraph& random, Fault& fault, int most_builds) {
  const auto adopt = [&](const RandomGraph& candidate, const std::vector<Setting>& settings) {
    --most_builds;
    const std::optional<Fault> again = first_fault(candidate, settings);
    if (!again || again->kind != fault.kind) return false;
    random = candidate;
    fault = *again;
    return true;
  };
  for (std::size_t next = 0; most_builds > 1 && next < removals(random.graph).size();) {
    RandomGraph candidate = random;
    removals(random.graph)[next](candidate);
    if (!is_proved(candidate)) candidate = with_fallbacks(candidate);
    if (!is_proved(candidate) || !adopt(candidate, {fault.setting})) ++next;
  }
  if (most_builds > 0 && fault.kind != Fault::Kind::build) adopt(RandomGraph(random), simpler_settings(fault.setting));
}

}  // namespace cncc::test
