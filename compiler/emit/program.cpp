#include "emit/program.hpp"

#include "emit/ahead.hpp"
#include "emit/bodies.hpp"
#include "emit/coarse.hpp"
#include "emit/instance.hpp"
#include "emit/kernel.hpp"
#include "emit/signature.hpp"

namespace cncc::emit {
namespace {

void write_table(CodeWriter& out, std::string_view type, std::string_view name,
                 const std::vector<std::string>& entries) {
  out.open("constexpr std::array<{}, {}> {}{{", type, entries.size(), name);
  for (const std::string& entry : entries) out.line("{},", entry);
  out.close("};");
}

// Returns the value of StageCode::words.
std::string write_words(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int stage) {
  const std::vector<loops::Buffer>& buffers = tiled.kernels[stage].buffers;
  if (std::ranges::none_of(buffers, &loops::Buffer::in_words)) return "nullptr";
  std::vector<std::string> words;
  words.reserve(buffers.size());
  for (const loops::Buffer& buffer : buffers) {
    const std::string type = item_type(graph, tiled.flow.items[buffer.item].declared);
    words.push_back(buffer.in_words ? "cnc::words_of<" + type + ">" : "1");
  }
  out.line("constexpr int words{}[] = {{{}}};", stage, commas(words));
  return fmt::format("words{}", stage);
}

// Its kernels, and the constants `stages` and `plan`.
void write_plan(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, std::string_view name) {
  out.blank();
  out.line("namespace {} {{", name);
  std::vector<std::string> stages;
  for (int stage = 0; stage < std::ssize(tiled.kernels); ++stage) {
    write_kernel(out, graph, tiled, stage);
    const bool coarse = !tiled.plan.stages[stage].coarse.steps.empty();
    if (coarse) write_coarse_steps(out, graph, tiled, stage);
    const bool gathers = std::ranges::any_of(tiled.kernels[stage].buffers, &loops::Buffer::gathers);
    stages.push_back(fmt::format("{{stage{}{}, {}, {}, {}}}", stage, gathers ? "<false>" : "",
                                 coarse ? fmt::format("coarse{}", stage) : "nullptr",
                                 write_words(out, graph, tiled, stage),
                                 gathers ? fmt::format("stage{}<true>", stage) : "nullptr"));
  }
  out.blank();
  write_table(out, "cnc::StageCode", "stages", stages);
  out.long_string("plan", cnc::to_json_text(tiled.plan));
  out.blank();
  out.line("}}  // namespace {}", name);
}

// A cnc::OutputFallback that stores what `function` gives.
std::string storing(const std::string& type, const std::string& function, std::size_t tag_variables = 0) {
  std::string tag;
  for (std::size_t variable = 0; variable < tag_variables; ++variable) tag += ", 0";
  return fmt::format(
      "[](const cnc::Arguments& arguments, void* cell) {{ *static_cast<{}*>(cell) = "
      "{}(cnc_Parameters::of(arguments){}); }}",
      type, function, tag);
}

void write_rim_values(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& plain) {
  std::vector<std::string> values;
  for (const auto [step, read] : plain.rim_values) {
    values.push_back(storing(item_type(graph, graph.steps[step].reads[read].choices[0].reference.item),
                             fallback_function(graph, step, read), graph.steps[step].variables.size()));
  }
  write_table(out, "cnc::OutputFallback", "rim_values", values);
}

// A C++ condition: no reduction of the graph gives other bits when its values are grouped otherwise.
std::string reductions_are_exact(const ir::Graph& graph, const cnc::Plan& plan) {
  std::string condition = "true";
  for (const cnc::ItemPlan& item : plan.items) {
    if (item.order_matters) condition += fmt::format(" && std::is_integral_v<{}>", item_type(graph, item.type));
  }
  return condition;
}

void write_tables(CodeWriter& out, const ir::Graph& graph, const passes::Dataflow& flow) {
  std::vector<std::string> items;
  std::vector<std::string> values;
  std::vector<std::string> reducers;
  std::vector<std::string> fallbacks;
  for (int item = 0; item < std::ssize(graph.items); ++item) {
    items.push_back(fmt::format("cnc::element_type<{}>()", item_type(graph, item)));
  }
  for (int value = 0; value < std::ssize(graph.typed_parameters); ++value) {
    values.push_back(fmt::format("cnc::element_type<{}>()", value_type(value)));
  }
  for (const passes::FlowItem& item : flow.items) {
    const std::string reduction = reduction_operator(graph, item);
    if (!reduction.empty()) reducers.push_back(fmt::format("cnc::reducer_of<{}>()", reduction));
  }
  for (int output = 0; output < std::ssize(graph.outputs); ++output) {
    const ir::Array& array = graph.outputs[output];
    fallbacks.push_back(
        array.fallback ? storing(item_type(graph, array.reference.item), output_fallback_function(output)) : "nullptr");
  }
  out.blank();
  write_table(out, "cnc::ElementType", "item_types", items);
  write_table(out, "cnc::ElementType", "value_types", values);
  write_table(out, "cnc::Reducer", "reducers", reducers);
  write_table(out, "cnc::OutputFallback", "output_fallbacks", fallbacks);
  out.blank();
  out.long_string("signature", signature_json(graph));
}

// All that the members of a cnc::Program name.
void write_code(CodeWriter& out, const ir::Graph& graph, const passes::Plans& plans,
                const std::vector<NestedPlans>& nested);

void write_program(CodeWriter& out, const ir::Graph& graph, const passes::Plans& plans, std::string_view declaration,
                   const std::string& derive, bool for_gpu) {
  const auto write_interface = [&](std::string_view signature) {
    out.line(".signature = cnc_tiles::{},", signature);
    for (const char* member : {"item_types", "value_types"}) out.line(".{0} = cnc_tiles::{0},", member);
  };
  out.open("{}", graph.stop ? "const cnc::Program segment" : declaration);
  write_interface("signature");
  out.line(".plan = cnc_tiles::{0}::plan, .stages = cnc_tiles::{0}::stages.data(),", plans.tiled ? "tiled" : "plain");
  out.line(".reducers = cnc_tiles::reducers.data(),");
  out.line(".output_fallbacks = cnc_tiles::output_fallbacks,");
  if (plans.tiled && plans.plain) {
    const auto offered = [&](const std::string& value) {
      return for_gpu ? fmt::format("{} ? {} : nullptr", reductions_are_exact(graph, plans.plain->plan), value) : value;
    };
    out.line(".second_plan = {},", offered("cnc_tiles::plain::plan"));
    out.line(".second_stages = {},", offered("cnc_tiles::plain::stages.data()"));
  }
  if (plans.plain) out.line(".rim_values = cnc_tiles::rim_values,");
  if (graph.stop) {
    out.close(";");
    out.open("{}", declaration);
    write_interface("callers_signature");
  }
  out.line(".derive = {},", derive);
  if (graph.stop) out.line(".segment = &segment,");
  out.close(";");
}

// Its user has computed its sizes and values.
void write_nested(CodeWriter& out, const ir::Graph& user, const std::string& name, const NestedPlans& nested) {
  write_in_namespace(out, user, name, nested.model->graph(), [&](const ir::Graph& graph) {
    write_code(out, graph, nested.plans, nested.nested);
    write_program(out, graph, nested.plans, "const cnc::Program cnc_program", "nullptr", /*for_gpu=*/false);
  });
}

void write_code(CodeWriter& out, const ir::Graph& graph, const passes::Plans& plans,
                const std::vector<NestedPlans>& nested) {
  for (std::size_t index = 0; index < nested.size(); ++index)
    write_nested(out, graph, graph.nested[index].cpp_namespace, nested[index]);
  write_combiners(out, graph);
  write_bodies(out, graph);
  out.blank();
  out.line("namespace cnc_tiles {{");
  out.blank();
  out.line("using cnc::Index;");
  if (plans.tiled) write_plan(out, graph, *plans.tiled, "tiled");
  if (plans.plain) write_plan(out, graph, *plans.plain, "plain");
  write_tables(out, graph, (plans.tiled ? plans.tiled : plans.plain)->flow);
  if (graph.stop) out.long_string("callers_signature", callers_signature_json(graph));
  if (plans.plain) write_rim_values(out, graph, *plans.plain);
  out.blank();
  out.line("}}  // namespace cnc_tiles");
}

}  // namespace

std::string tiled_definitions(const poly::Model& model, const passes::Plans& plans, const std::string& namespace_name,
                              bool for_gpu, const std::vector<NestedPlans>& nested) {
  const ir::Graph& graph = model.graph();
  CodeWriter out(graph.name + ".cpp");
  write_opening(out, graph);
  out.line("namespace {{");
  const std::string derive = write_derivations(out, graph);
  out.blank();
  write_code(out, graph, plans, nested);
  out.line("}}  // namespace");
  out.blank();
  out.open("namespace {}", namespace_name);
  write_program(out, graph, plans, "extern const cnc::Program program", derive, for_gpu);
  out.close();
  return out.text();
}

std::string tiled_program(const poly::Model& model, const passes::Plans& plans,
                          const std::vector<NestedPlans>& nested) {
  return tiled_definitions(model, plans, "cnc_main", /*for_gpu=*/false, nested) +
         "\nint main(int count, char** words) { return cnc::run_main(cnc_main::program, count, words); }\n";
}

}  // namespace cncc::emit
