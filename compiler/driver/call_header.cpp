#include "driver/call_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

namespace cncc::driver {
namespace {

// Whether the type means the same without the graph's `cpp` blocks, which the header leaves out so that two graphs'
// helpers never meet.
bool is_standard_type(std::string type) {
  static const std::set<std::string> known{
      "std",    "complex", "bool",   "char",    "short",   "int",     "long",    "signed",   "unsigned", "float",
      "double", "size_t",  "int8_t", "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  std::ranges::replace_if(type, [](char c) { return c == ':' || c == '<' || c == '>'; }, ' ');
  std::istringstream words(type);
  return std::all_of(std::istream_iterator<std::string>(words), {},
                     [](const std::string& word) { return known.contains(word); });
}

struct HeaderArrays {
  std::string comments;
  std::string parameters;
  std::vector<std::string> descriptions;
};

HeaderArrays header_arrays(const std::vector<cnc::Signature::Array>& arrays, std::string_view prefix,
                           std::string_view qualifier, const cnc::Signature& signature) {
  HeaderArrays text;
  for (const cnc::Signature::Array& array : arrays) {
    const bool standard = is_standard_type(array.type);
    const std::vector<cnc::Expr> extents = cnc::extents(array);
    std::string type = array.type;
    std::ranges::replace(type, '\n', ' ');
    text.comments += fmt::format("// {}{}: {}", prefix, array.name, type);
    for (const cnc::Expr& extent : extents) text.comments += fmt::format("[{}]", cnc::describe(extent, signature));
    text.comments += '\n';
    text.parameters += fmt::format("    const cnc::Array<{}{}, {}>& {}{},\n", qualifier, standard ? type : "void",
                                   extents.size(), prefix, array.name);
    text.descriptions.push_back(fmt::format("{}{}.description()", prefix, array.name));
  }
  return text;
}

template <class Default>
std::string parameter_field(std::string_view type, const std::string& name, const std::optional<Default>& value) {
  return fmt::format("  std::optional<{}> {}{{}};{}\n", type, name,
                     value ? fmt::format("  // {} by default.", *value) : "");
}

}  // namespace

std::string definitions_namespace(const std::string& name) { return "cnc_graph_" + name; }

std::string call_header(const cnc::Signature& signature, const std::string& name, const std::vector<std::string>& links,
                        bool gpu) {
  std::string fields;
  std::vector<std::string> sizes;
  std::vector<std::string> values;
  for (const cnc::Signature::Size& size : signature.sizes) {
    fields += parameter_field("cnc::Index", size.name, size.default_value);
    sizes.push_back("parameters." + size.name);
  }
  for (const cnc::Signature::Value& value : signature.values) {
    fields +=
        parameter_field(is_standard_type(value.type) ? value.type : "long double", value.name, value.default_value);
    values.push_back(fmt::format("cnc::CallArguments::Value(parameters.{})", value.name));
  }
  const HeaderArrays inputs = header_arrays(signature.inputs, "in_", "const ", signature);
  const HeaderArrays outputs = header_arrays(signature.outputs, "out_", "", signature);

  return fmt::format(
      R"(// Written by `cncc compile`. Change the graph, not this file.{links}
#pragma once

#include <cnc/call.hpp>

namespace {definitions} {{
extern const cnc::Program program;{gpu_declaration}
}}

namespace {name} {{

// A size that the inputs' shapes fix may be left out.
struct Parameters {{
{fields}}};

{comments}inline cnc::Report run(
{arrays}    [[maybe_unused]] const Parameters& parameters = {{}},
    const cnc::Options& options = {{}}) {{
  cnc::CallArguments arguments;
  arguments.sizes = {{{sizes}}};
  arguments.values = {{{values}}};
  arguments.inputs = {{{inputs}}};
  arguments.outputs = {{{outputs}}};
  return cnc::call({definitions}::program, {gpu_argument}arguments, options);
}}

}}  // namespace {name}
)",
      fmt::arg("links", links.empty() ? "" : fmt::format("\n// Link with: {:?}.", fmt::join(links, ", "))),
      fmt::arg("gpu_declaration", gpu ? "\nextern const cnc::gpu::Code gpu_code;" : ""),
      fmt::arg("gpu_argument", gpu ? fmt::format("&{}::gpu_code, ", definitions_namespace(name)) : ""),
      fmt::arg("definitions", definitions_namespace(name)), fmt::arg("name", name), fmt::arg("fields", fields),
      fmt::arg("comments", inputs.comments + outputs.comments),
      fmt::arg("arrays", inputs.parameters + outputs.parameters), fmt::arg("sizes", fmt::join(sizes, ", ")),
      fmt::arg("values", fmt::join(values, ", ")), fmt::arg("inputs", fmt::join(inputs.descriptions, ", ")),
      fmt::arg("outputs", fmt::join(outputs.descriptions, ", ")));
}

}  // namespace cncc::driver
