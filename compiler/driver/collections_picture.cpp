#include "driver/collections_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "ir/print.hpp"
#include "model/dot.hpp"
#include "syntax/parse.hpp"

namespace cncc::driver {
namespace {

constexpr std::string_view item_style = R"(shape=box, fillcolor="#cfe5f2")";
constexpr std::string_view step_style = R"(shape=ellipse, fillcolor="#fde0b8")";
constexpr std::string_view tags_style = R"(shape=hexagon, fillcolor="#d6edc2", margin=0)";
constexpr std::string_view array_style = R"(shape=note, fillcolor="#eeeeee")";
constexpr std::size_t most_keys_on_an_arrow = 8;

class CollectionsPicture {
 public:
  CollectionsPicture(const ir::Graph& graph, const Sources& sources) : graph_(graph) {
    for (std::size_t item = 0; item < graph.items.size(); ++item) {
      const std::string& name = graph.items[item].name;
      add_node(name, item_node(item), fmt::format("[{}]\n{}", name, graph.items[item].type.text), item_style);
    }
    for (const ir::Array& input : graph.inputs) add_array(input, /*is_input=*/true);
    for (const ir::Array& output : graph.outputs) add_array(output, /*is_input=*/false);
    for (const ir::Step& step : graph.steps) add_step(step);
    for (int file = 0; file < std::ssize(sources.files()); ++file) add_tags(sources, file);
  }

  [[nodiscard]] std::string text() const {
    std::string title = graph_.name;
    while (const std::optional<std::size_t> stray = find_non_text(title)) title[*stray] = '?';
    std::string text = fmt::format("digraph collections {{\n{}  label={};\n", cnc::dot_style, cnc::dot_label(title));
    for (const auto& [use, nodes] : frames_) {
      text += use.empty() ? nodes
                          : fmt::format("  subgraph cluster_{0} {{\n  label=\"{0}\"; color=\"#aaaaaa\";\n{1}  }}\n",
                                        use, nodes);
    }
    for (auto [ends, keys] : arrows_) {
      if (keys.size() > most_keys_on_an_arrow) {
        keys[most_keys_on_an_arrow - 1] = fmt::format(" and {} more ", keys.size() - most_keys_on_an_arrow + 1);
        keys.resize(most_keys_on_an_arrow);
      }
      text += fmt::format("  {} [label={}];\n", ends, cnc::dot_label(fmt::format("{}", fmt::join(keys, "\n"))));
    }
    return text + prescriptions_ + "}\n";
  }

 private:
  static std::string item_node(std::size_t item) { return fmt::format("item{}", item); }
  [[nodiscard]] std::string step_node(const ir::Step& step) const {
    return fmt::format("step{}", &step - graph_.steps.data());
  }

  // The prefix of `name` says which `use` it came from.
  void add_node(const std::string& name, const std::string& node, const std::string& label, std::string_view style) {
    const std::size_t dot = name.find('.');
    frames_[dot == std::string::npos ? "" : name.substr(0, dot)] +=
        fmt::format("  {} [label={}, {}];\n", node, cnc::dot_label(label), style);
  }

  void add_arrow(const std::string& node, bool writes, const ir::Reference& reference,
                 std::span<const std::string> variables = {}) {
    std::vector<std::string> keys;
    for (const auto& [first, last, border] : reference.keys) {
      keys.push_back(ir::to_string(graph_, first, variables) +
                     (last ? ".." + ir::to_string(graph_, *last, variables) : ""));
    }
    const std::string item = item_node(reference.item);
    arrows_[writes ? node + " -> " + item : item + " -> " + node].push_back(fmt::format(" {} ", fmt::join(keys, ", ")));
  }

  void add_array(const ir::Array& array, bool is_input) {
    const std::string node = (is_input ? "input_" : "output_") + array.name;
    add_node(array.name, node, (is_input ? "env -> " : "env <- ") + array.name, array_style);
    add_arrow(node, is_input, array.reference);
  }

  void add_step(const ir::Step& step) {
    // A port only copies, so one arrow stands for it.
    if (step.copies) {
      const std::string ends =
          item_node(step.reads[0].choices[0].reference.item) + " -> " + item_node(step.writes[0].reference.item);
      arrows_[ends].push_back(" " + step.name + " ");
      return;
    }
    const std::string label =
        fmt::format("({}{}{})", step.name, step.variables.empty() ? "" : " : ", fmt::join(step.variables, ", "));
    add_node(step.name, step_node(step), label, step_style);
    for (const ir::Read& read : step.reads) {
      for (const ir::Choice& choice : read.choices) add_arrow(step_node(step), false, choice.reference, step.variables);
    }
    for (const ir::Write& write : step.writes) add_arrow(step_node(step), true, write.reference, step.variables);
  }

  // The IR keeps only the conditions of a tag collection, so its name comes from the AST.
  void add_tags(const Sources& sources, int file) {
    Diagnostics none;
    const syntax::File parsed = syntax::parse(sources, file, none);
    std::set<std::string> drawn;
    for (const syntax::Prescription& prescription : parsed.prescriptions) {
      const std::string& name = prescription.step.text;
      const auto step = std::ranges::find_if(graph_.steps, [&](const ir::Step& candidate) {
        return candidate.range.file == file && !candidate.is_port && ("." + candidate.name).ends_with("." + name);
      });
      if (step == graph_.steps.end()) continue;
      const std::string node = fmt::format("tags{}_{}", file, prescription.tags.text);
      if (drawn.insert(node).second) add_node(step->name, node, "<" + prescription.tags.text + ">", tags_style);
      prescriptions_ += fmt::format("  {} -> {} [style=dashed];\n", node, step_node(*step));
    }
  }

  const ir::Graph& graph_;
  std::map<std::string, std::string> frames_;               // The nodes of each `use`.
  std::map<std::string, std::vector<std::string>> arrows_;  // The lines of each arrow's label.
  std::string prescriptions_;
};

}  // namespace

std::string collections_picture(const ir::Graph& graph, const Sources& sources) {
  return CollectionsPicture(graph, sources).text();
}

}  // namespace cncc::driver
