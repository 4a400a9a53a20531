#include "library/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/size_solver.hpp"
#include "cnc/library.h"
#include "io/record.hpp"

namespace cnc {
namespace {

using Json = nlohmann::ordered_json;

std::string numpy_type(ElementType type) { return fmt::format("{}{}", static_cast<char>(type.kind), type.size); }

template <class Default>
Json parameter_description(const std::string& name, const std::string& declared, ElementType type,
                           const std::optional<Default>& default_value) {
  return {{"name", name},
          {"declared", declared},
          {"type", numpy_type(type)},
          {"default", default_value ? Json(*default_value) : Json()}};
}

Json arrays_description(const std::vector<Signature::Array>& arrays, const Program& program,
                        const Signature& signature) {
  Json all = Json::array();
  for (const Signature::Array& array : arrays) {
    const ElementType type = program.item_types[array.item];
    Json shape = Json::array();
    for (const Expr& extent : extents(array)) shape.push_back(describe(extent, signature));
    const bool grows = signature.stop && std::ranges::any_of(extents(array), [&](const Expr& extent) {
                         return std::ranges::count(sizes_in(extent), signature.stop->size) > 0;
                       });
    Json fields = Json::array();
    for (const RecordField& field : struct_fields(type).value_or(std::vector<RecordField>{}))
      fields.push_back({{"type", numpy_type(field.type)}, {"offset", field.offset}});
    all.push_back({{"name", array.name},
                   {"declared", array.type},
                   {"type", numpy_type(type)},
                   {"fields", fields},
                   {"shape", shape},
                   {"grows", grows}});
  }
  return all;
}

}  // namespace

std::string graph_description(const Program& program, const Signature& signature) {
  Json sizes = Json::array();
  for (const Signature::Size& size : signature.sizes)
    sizes.push_back(parameter_description(size.name, "size", element_type<Index>(), size.default_value));
  Json values = Json::array();
  for (const Signature::Value& value : signature.values)
    values.push_back(
        parameter_description(value.name, value.type, program.value_types[values.size()], value.default_value));
  Json requirements = Json::array();
  for (const Signature::Requirement& requirement : signature.requirements) requirements.push_back(requirement.text);
  return Json{{"abi_version", CNC_ABI_VERSION},
              {"name", signature.name},
              {"sizes", sizes},
              {"values", values},
              {"derived_sizes", signature.derived_sizes},
              {"stop", signature.stop ? Json(signature.size_name(signature.stop->size)) : Json()},
              {"requirements", requirements},
              {"inputs", arrays_description(signature.inputs, program, signature)},
              {"outputs", arrays_description(signature.outputs, program, signature)}}
      .dump(2);
}

std::string shapes_description(const Signature& signature, const std::vector<Index>& sizes) {
  Json named = Json::object();
  for (std::size_t i = 0; i < sizes.size(); ++i) named[signature.size_name(i)] = sizes[i];
  Json shapes = Json::object();
  for (const Signature::Array& output : signature.outputs) shapes[output.name] = shape(output, sizes);
  return Json{{"sizes", named}, {"shapes", shapes}}.dump();
}

}  // namespace cnc
