#include "passes/dataflow.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace cncc::passes {
namespace {

// A clamped index is taken as the piece that follows the most variables.
std::optional<poly::AffineRow> main_piece(const isl::pw_aff& index, int variables) {
  const auto followed = [&](const poly::AffineRow& row) {
    return std::count_if(row.begin(), row.begin() + variables, [](Index coefficient) { return coefficient != 0; });
  };
  std::optional<poly::AffineRow> best;
  index.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    const std::optional<poly::AffineRow> row = poly::to_row(piece.at(0));
    if (row && (!best || followed(*row) > followed(*best))) best = row;
  });
  return best;
}

void add_hint(const poly::Model& model, const ir::Reference& reference, int variables, int item,
              std::vector<Action::Access>& hints) {
  poly::AffineMap indices{variables, static_cast<int>(model.graph().sizes.size()), {}};
  for (const ir::Key& key : reference.keys) {
    const std::optional<poly::AffineRow> row = main_piece(model.value(key.first, variables), variables);
    if (!row) return;
    indices.rows.push_back(*row);
  }
  hints.push_back({item, std::move(indices)});
}

Action step_action(const poly::Model& model, int index, const std::vector<int>& written_item) {
  const ir::Step& step = model.graph().steps[index];
  const int variables = static_cast<int>(step.variables.size());
  Action action{.name = step.name,
                .step = index,
                .variables = step.variables,
                .domain = model.step(index).domain.coalesce(),
                .range = step.range};
  for (const ir::Read& read : step.reads) {
    const ir::Reference& reference = read.choices.front().reference;
    add_hint(model, reference, variables, reference.item, action.reads);
  }
  for (const ir::Write& write : step.writes) {
    add_hint(model, write.reference, variables, written_item[write.reference.item], action.writes);
  }
  return action;
}

void add_combining_node(const poly::Model& model, int item, Dataflow& flow) {
  const ir::Graph& graph = model.graph();
  const ir::Item& declared = graph.items[item];
  const auto identity = poly::AffineMap::identity(declared.dimensions, static_cast<int>(graph.sizes.size()));
  const int node = static_cast<int>(flow.actions.size());
  flow.actions.push_back(Action{.name = fmt::format("[{}]", declared.name),
                                .partials = flow.written_item[item],
                                .variables = declared.index_names,
                                .domain = model.produced(item).coalesce(),
                                .range = declared.range,
                                .reads = {{flow.written_item[item], identity}},
                                .writes = {{item, identity}}});

  for (int index = 0; index < std::ssize(graph.steps); ++index) {
    const ir::Step& step = graph.steps[index];
    for (std::size_t write = 0; write < step.writes.size(); ++write) {
      if (step.writes[write].reference.item != item) continue;
      flow.dependences.push_back({index, node, model.step(index).writes[write]});
    }
    for (std::size_t read = 0; read < step.reads.size(); ++read) {
      for (std::size_t choice = 0; choice < step.reads[read].choices.size(); ++choice) {
        if (step.reads[read].choices[choice].reference.item != item) continue;
        flow.dependences.push_back({node, index, model.step(index).reads[read].choices[choice].reverse()});
      }
    }
  }
}

}  // namespace

int Dataflow::item_read(const ir::Graph& graph, int step, int read) const {
  for (const Transpose& copy : transposes) {
    if (std::ranges::count(copy.readers, std::pair(step, read)) > 0) return copy.item;
  }
  return graph.steps[step].reads[read].choices.front().reference.item;
}

Dataflow make_dataflow(const poly::Model& model) {
  const ir::Graph& graph = model.graph();
  Dataflow flow;
  for (int item = 0; item < std::ssize(graph.items); ++item) {
    flow.items.push_back({graph.items[item].name, item, graph.items[item].dimensions});
    flow.written_item.push_back(item);
  }
  for (int item = 0; item < std::ssize(graph.items); ++item) {
    const ir::Item& declared = graph.items[item];
    if (declared.reduction == ir::Reduction::none) continue;
    flow.written_item[item] = static_cast<int>(flow.items.size());
    flow.items.push_back({declared.name + " (partial)", item, declared.dimensions, declared.reduction});
  }

  for (int step = 0; step < std::ssize(graph.steps); ++step) {
    flow.actions.push_back(step_action(model, step, flow.written_item));
  }
  for (const poly::Dependence& dependence : model.dependences()) {
    const int item = graph.steps[dependence.producer].writes[dependence.write].reference.item;
    if (flow.written_item[item] != item) continue;
    flow.dependences.push_back({dependence.producer, dependence.consumer, dependence.relation});
  }
  for (int item = 0; item < std::ssize(graph.items); ++item) {
    if (flow.written_item[item] != item) add_combining_node(model, item, flow);
  }
  return flow;
}

}  // namespace cncc::passes
