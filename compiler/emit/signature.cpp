#include "emit/signature.hpp"

namespace cncc::emit {
namespace {

cnc::Signature::Array array_signature(const ir::Graph& graph, const ir::Array& array) {
  const ir::Item& item = graph.items[array.reference.item];
  cnc::Signature::Array result{array.name, array.reference.item, item.name,    item.type.text,
                               {},         array.spacings,       array.appends};
  for (const ir::Key& key : array.reference.keys) result.keys.push_back({key.first, key.last});
  return result;
}

}  // namespace

cnc::Signature signature_of(const ir::Graph& graph) {
  cnc::Signature signature;
  signature.name = graph.name;
  signature.fingerprint = graph.fingerprint;
  for (const ir::Size& size : graph.sizes) {
    if (size.is_derived) {
      signature.derived_sizes.push_back(size.name);
    } else {
      signature.sizes.push_back({size.name, size.default_value});
    }
  }
  if (graph.stop) signature.stop = {graph.stop->size, graph.stop->condition, graph.stop->runs_ahead};
  for (const ir::TypedParameter& parameter : graph.typed_parameters) {
    if (!parameter.is_derived)
      signature.values.push_back({parameter.name, parameter.type.text, parameter.default_value});
  }
  for (const ir::Requirement& requirement : graph.requirements) {
    signature.requirements.push_back({requirement.condition, requirement.text});
  }
  for (const ir::Array& input : graph.inputs) signature.inputs.push_back(array_signature(graph, input));
  for (const ir::Array& output : graph.outputs) signature.outputs.push_back(array_signature(graph, output));
  return signature;
}

std::string signature_json(const ir::Graph& graph) { return cnc::to_json_text(signature_of(graph)); }

std::string callers_signature_json(const ir::Graph& graph) {
  cnc::Signature signature = signature_of(graph);
  if (graph.stop && graph.stop->is_segment) {
    constexpr std::size_t added = 2;  // The sizes `begin` and `final`, and a requirement for each.
    signature.derived_sizes.resize(signature.derived_sizes.size() - added);
    signature.requirements.resize(signature.requirements.size() - added);
    signature.inputs.resize(graph.stop->own_inputs);
    signature.outputs.resize(graph.stop->own_outputs);
  }
  return cnc::to_json_text(signature);
}

}  // namespace cncc::emit
