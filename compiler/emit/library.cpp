#include "emit/library.hpp"

#include <fmt/format.h>

#include "emit/bodies.hpp"

namespace cncc::emit {

std::string library_functions(const ir::Graph& graph, const std::string& namespace_name, const std::string& name,
                              bool for_gpu) {
  std::vector<std::string> alignments;
  for (int item = 0; item < std::ssize(graph.items); ++item)
    alignments.push_back(fmt::format("alignof({})", item_type(graph, item)));
  return fmt::format(R"(
namespace {0} {{
constexpr std::array<std::size_t, {1}> item_alignments{{{2}}};
constexpr cnc::ExportedGraph exported{{program, {3}, item_alignments}};
}}

#pragma GCC visibility push(default)
extern "C" {{
const char* {4}_describe() {{ return cnc::exported_describe({0}::exported); }}
int {4}_shapes(const cnc_call* call, const char** text) {{ return cnc::exported_shapes({0}::exported, call, text); }}
int {4}_explain(const cnc_call* call, const char** text) {{ return cnc::exported_explain({0}::exported, call, text); }}
int {4}_run(const cnc_call* call, const char** text) {{ return cnc::exported_run({0}::exported, call, text); }}
}}
#pragma GCC visibility pop
)",
                     namespace_name, alignments.size(), fmt::join(alignments, ", "), for_gpu ? "&gpu_code" : "nullptr",
                     name);
}

}  // namespace cncc::emit
