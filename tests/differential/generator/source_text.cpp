#include <fmt/core.h>

#include <algorithm>

#include "differential/generator/item_types.hpp"
#include "differential/generator/random_graph.hpp"
#include "ir/print.hpp"
#include "poly/prove.hpp"
#include "sema/analyse.hpp"

namespace cncc::test {
namespace {

constexpr const char* mix_source = R"(
constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 29U;
}
constexpr int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t max(int64_t a, int64_t b) { return a < b ? b : a; }
template <class T> T added(T a, T b) { return static_cast<T>(a + b); }
)";

struct Element {
  std::string loops;  // Over the reference's ranges, whose bounds are also C++.
  std::string text;
  std::string mixed_indices = "h";
};

Element each_element(const ir::Graph& graph, const ir::Step& step, const std::string& name,
                     const ir::Reference& reference) {
  Element element;
  std::string indices;
  for (std::size_t k = 0; k < reference.keys.size(); ++k) {
    const ir::Key& key = reference.keys[k];
    if (!key.last) continue;
    element.loops +=
        fmt::format("for (int64_t q{0} = {1}; q{0} <= {2}; ++q{0}) ", k, to_string(graph, key.first, step.variables),
                    to_string(graph, *key.last, step.variables));
    indices += fmt::format("{}q{}", indices.empty() ? "" : ", ", k);
    element.mixed_indices = fmt::format("mix({}, q{})", element.mixed_indices, k);
  }
  element.text = indices.empty() ? name : fmt::format("{}({})", name, indices);
  return element;
}

// The cell that `hash` picks, if there is any.
Element picked_element(const ir::Graph& graph, const ir::Step& step, const std::string& name,
                       const ir::Reference& reference, const std::string& hash) {
  Element element{.mixed_indices = hash};
  std::string indices;
  for (std::size_t k = 0; k < reference.keys.size(); ++k) {
    const ir::Key& key = reference.keys[k];
    if (!key.last) continue;
    const std::string first = to_string(graph, key.first, step.variables);
    element.loops += fmt::format("if (const int64_t n{0} = {1} - ({2}) + 1; n{0} > 0) ", k,
                                 to_string(graph, *key.last, step.variables), first);
    indices += fmt::format("{0}{1} + int64_t(mix({2}, {3}) % n{3})", indices.empty() ? "" : ", ", first, hash, k);
  }
  element.text = fmt::format("{}({})", name, indices);
  return element;
}

std::string body_text(const RandomGraph& random, std::size_t which) {
  const ir::Graph& graph = random.graph;
  const ir::Step& step = graph.steps[which];
  std::string text = fmt::format("\n    uint64_t h = {};", random.secrets[which].salt);
  for (const std::string& variable : step.variables) text += fmt::format(" h = mix(h, {});", variable);
  for (const ir::Read& read : step.reads) {
    const ir::Reference& reference = read.choices[0].reference;
    const Element element = read.name.starts_with(sparse_prefix)
                                ? picked_element(graph, step, read.name, reference, "h")
                                : each_element(graph, step, read.name, reference);
    const bool is_number = !is_pair(graph.items[read.choices[0].reference.item].type.text);
    text +=
        fmt::format("\n    {}h = mix(h, {});", element.loops, is_number ? element.text : "bits(" + element.text + ")");
  }
  for (std::size_t number = 0; number < step.writes.size(); ++number) {
    const ir::Write& write = step.writes[number];
    const bool is_sparse = write.name.starts_with(sparse_prefix);
    Element element = is_sparse ? picked_element(graph, step, write.name, write.reference, "mix(h, pick)")
                                : each_element(graph, step, write.name, write.reference);
    if (is_sparse) element.loops += fmt::format("for (uint64_t pick = 0; pick < h % {}; ++pick) ", most_picks);
    const std::string& type = graph.items[step.writes[number].reference.item].type.text;
    std::string value = fmt::format("mix({}, {})", element.mixed_indices, number);
    if (is_pair(type)) value = fmt::format("pair_of<{}>({})", type, value);
    if (const ir::Read* read = turned_read(random, which); read != nullptr && number == 0)
      value = "turned(" + read->name + ")";
    text += fmt::format("\n    {}{} = {};", element.loops, element.text, value);
  }
  return text + "\n  ";
}

}  // namespace

std::string source_text(const RandomGraph& random) {
  ir::Graph graph = random.graph;
  graph.preamble.push_back({mix_source});
  if (std::ranges::any_of(graph.items, [](const ir::Item& item) { return is_pair(item.type.text); })) {
    graph.preamble.push_back({pair_source});
  }
  for (std::size_t number = 0; number < graph.steps.size(); ++number) {
    graph.steps[number].body.text = body_text(random, number);
  }
  if (!random.stop) return to_string(graph);
  const auto& [cell, period, odds] = *random.stop;
  return to_string(graph) +
         fmt::format("stop T where T % {} == 0 <- [seen @ {} else 1 {{ return mix(T, {}) % {} == 0; }}\n", period,
                     to_string(graph, cell).substr(1),
                     is_pair(graph.items[cell.item].type.text) ? "bits(seen)" : "seen", odds);
}

std::string user_text(const RandomGraph& random) {
  const ir::Graph& graph = random.graph;
  std::string text = "param N, M, T;\n";
  std::string ports = "N = N, M = M, T = T";
  const auto add_port = [&](const ir::Array& array, std::string_view arrow) {
    std::string indices;
    std::string ranges;
    for (const ir::Key& key : array.reference.keys) {
      if (!key.last) continue;
      indices += fmt::format(", i{}", indices.size());
      ranges += fmt::format(", {}..{}", to_string(graph, key.first), to_string(graph, *key.last));
    }
    text += fmt::format("[{0} {1} : s{2}];\nenv {3} [{1} : 4{4}];\n", graph.items[array.reference.item].type.text,
                        array.name, indices, arrow, ranges);
    ports += fmt::format(", {0} = [{0} : s{1}]", array.name, ranges);
  };
  for (const ir::Array& input : graph.inputs) add_port(input, "->");
  for (const ir::Array& output : graph.outputs) add_port(output, "<-");
  return text + fmt::format("use (whole : s) = \"random.cnc\" ({}) where 4 <= s <= 4;\n", ports);
}

bool is_proved(const RandomGraph& random) {
  Sources sources;
  Diagnostics diagnostics;
  const poly::Context isl;
  const std::optional<ir::Graph> graph = sema::analyse(sources.add("", source_text(random)), {}, sources, diagnostics);
  return graph && poly::prove(isl.get(), *graph, diagnostics);
}

}  // namespace cncc::test
