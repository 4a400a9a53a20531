#include "emit/bodies.hpp"

#include <algorithm>
#include <set>

#include "emit/ahead.hpp"
#include "emit/item_checks.hpp"
#include "emit/nan_trap.hpp"
#include "emit/narrow_tests.hpp"
#include "emit/step_bindings.hpp"
#include "poly/model.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::emit {
namespace {

// The number keeps `a.b` apart from `a_b`.
std::string numbered_name(std::string_view kind, int number, std::string name) {
  std::ranges::replace(name, '.', '_');
  return fmt::format("cnc_{}{}_{}", kind, number, name);
}

std::set<std::string> visible_names(const ir::Graph& graph) {
  std::set<std::string> names;
  for (const ir::Scope& scope : graph.scopes) {
    for (const auto& integer : scope.integers) names.insert(integer.name);
    for (const auto& typed : scope.typed) names.insert(typed.name);
    for (const auto& alias : scope.aliases) names.insert(alias.name);
  }
  for (const ir::Step& step : graph.steps) {
    names.insert(step.variables.begin(), step.variables.end());
    for (const ir::Read& read : step.reads) names.insert(read.name);
    for (const ir::Write& write : step.writes) names.insert(write.name);
  }
  for (const ir::CoarseStep& coarse : graph.coarse_steps) {
    names.insert(coarse.bounds.begin(), coarse.bounds.end());
    for (const ir::CoarseStep::Block& block : coarse.blocks) names.insert(block.name);
  }
  names.erase("defined");  // The preprocessor's own word, which is never a macro.
  return names;
}

void write_warning_settings(CodeWriter& out) {
  out.line("// Every function declares all that the user's code may name, and a fallback converts like a cast.");
  for (const char* warning :
       {"unused-variable", "unused-local-typedefs", "unused-parameter", "shadow", "narrowing", "missing-braces"}) {
    out.line("#pragma GCC diagnostic ignored \"-W{}\"", warning);
  }
  out.line("#ifdef __clang__");
  out.line("#pragma clang diagnostic ignored \"-Wpass-failed\"");
  out.line("#endif");
}

// A debugger can then stop at the brace, to show the writes. It would not stop twice on a line with a statement.
bool closes_on_own_line(const ir::Code& body) {
  const std::size_t last = body.text.find_last_not_of(" \t");
  return last != std::string::npos && body.text[last] == '\n';
}

class BodyWriter {
 public:
  BodyWriter(CodeWriter& out, const ir::Graph& graph, bool on_device)
      : out_(out),
        graph_(graph),
        on_device_(on_device),
        debugging_(on_device ? ir::Debugging{} : graph.debugging),
        print_{size_members(graph, "cnc_parameters"), {}} {}

  void write_types() {
    out_.open("namespace cnc_types");
    for (const auto& integer : graph_.scopes.front().integers) {
      if (integer.value.op == cnc::Expr::Op::constant) write_integer(integer);
    }
    for (int item = 0; item < std::ssize(graph_.items); ++item)
      write_alias(item_type(graph_, item), graph_.items[item].type);
    for (int index = 0; index < std::ssize(graph_.typed_parameters); ++index) {
      write_alias(value_type(index), graph_.typed_parameters[index].type);
    }
    out_.close();
    for (const std::string& alias : aliases_) out_.line("using cnc_types::{};", alias);
    for (int item = 0; item < std::ssize(graph_.items); ++item) {
      write_item_checks(out_, graph_.items[item], item_type(graph_, item), on_device_);
      if (debugging_.traps_nan) write_trap_warning(out_, graph_.items[item], item_type(graph_, item));
    }
  }

  void write_parameters() {
    std::vector<std::string> values;
    out_.blank();
    out_.open("struct cnc_Parameters");
    for (std::size_t size = 0; size < graph_.sizes.size(); ++size) {
      out_.line("cnc::Index {};", poly::size_name(graph_.sizes[size]));
      values.push_back(fmt::format("arguments.sizes[{}]", size));
    }
    for (int index = 0; index < std::ssize(graph_.typed_parameters); ++index) {
      out_.line("{} value{};", value_type(index), index);
      values.push_back(fmt::format("*static_cast<const {}*>(arguments.values[{}])", value_type(index), index));
    }
    if (!graph_.nested.empty()) {
      out_.line("void* host;");
      values.emplace_back("arguments.host");
    }
    if (debugging_.traps_nan) {
      out_.line("cnc::trap::Search* cnc_search;");
      values.emplace_back("cnc::trap::search_of(arguments.host)");
    }
    out_.line("static cnc_Parameters of(const cnc::Arguments& arguments) {{ return {{{}}}; }}", commas(values));
    out_.close(";");
  }

  void write_step(int index) {
    const ir::Step& step = graph_.steps[index];
    print_.variables = step.variables;
    std::vector<std::string> arguments{"const cnc_Parameters& cnc_parameters"};
    for (const std::string& variable : step.variables) arguments.push_back("const std::int64_t " + variable);
    for (int read = 0; read < std::ssize(step.reads); ++read) {
      const std::optional<ir::Value>& fallback = step.reads[read].fallback;
      if (!fallback) continue;
      write_value(fallback_function(graph_, index, read), arguments, step.reads[read].choices[0].reference.item,
                  step.scope, *fallback);
    }

    const std::vector<std::string> tag = arguments;
    for (const StepBinding& binding : bindings_of(step)) arguments.push_back(parameter(graph_, binding));
    if (on_device_) arguments.emplace_back("const cnc::gpu::Instance& cnc_instance");
    if (debugging_.traps_nan || debugging_.for_debugger) {
      write_wrapped_step(index, tag, arguments);
      return;
    }
    ir::Code body = step.body;
    const auto is_byte = [&](const StepBinding& binding) {
      return syntax::is_byte_type(graph_.items[binding.reference.item].type.text);
    };
    if (!on_device_ && std::ranges::all_of(bindings_of(step), is_byte)) body.text = with_narrow_tests(body.text);
    write_body(body_function(graph_, index), arguments, step.scope, body);
  }

  void write_coarse_step(int index) {
    const ir::CoarseStep& coarse = graph_.coarse_steps[index];
    if (coarse.on_gpu) out_.line("#ifdef CNC_GPU");
    std::vector<std::string> arguments{"const cnc_Parameters& cnc_parameters"};
    for (const std::string& bound : coarse.bounds) arguments.push_back("const std::int64_t " + bound);
    for (int number = 0; number < std::ssize(coarse.blocks); ++number) {
      const ir::CoarseStep::Block& block = coarse.blocks[number];
      if (!block.fallback) continue;
      write_value(coarse_fallback_function(graph_, index, number), arguments, block.own().item, coarse.scope,
                  *block.fallback);
    }
    for (const ir::CoarseStep::Block& block : coarse.blocks) {
      const std::string type = (block.target ? "" : "const ") + item_type(graph_, block.own().item);
      const int ranges = count_ranges(block.own());
      arguments.push_back(ranges == 0 ? fmt::format("{}& {}", type, block.name)
                                      : fmt::format("const cnc::BlockView<{}, {}>& {}", type, ranges, block.name));
      if (!block.source || !block.target) continue;
      ir::Code check = coarse.body;
      check.text =
          fmt::format("static_assert(std::is_same_v<{}, {}>, {});", type, item_type(graph_, block.source->item),
                      string_literal("a block and its `from` block must have the same type"));
      out_.user_code(check);
    }
    if (coarse.on_gpu) arguments.emplace_back("const cudaStream_t stream");
    write_body(coarse_function(graph_, index), arguments, coarse.scope, coarse.body);
    if (coarse.on_gpu) out_.line("#endif");
  }

  void write_output_fallback(int output) {
    const ir::Array& array = graph_.outputs[output];
    if (!array.fallback) return;
    write_value(output_fallback_function(output), {"const cnc_Parameters& cnc_parameters"}, array.reference.item, 0,
                *array.fallback);
  }

 private:
  // The body gets a function of its own, and the one that kernels call stands around it.
  void write_wrapped_step(int index, const std::vector<std::string>& tag, const std::vector<std::string>& arguments) {
    const ir::Step& step = graph_.steps[index];
    const std::string body = numbered_name("body", index, step.name);
    std::vector<std::string> taken = tag;
    std::vector<std::string> given{"cnc_parameters"};
    std::ranges::copy(step.variables, std::back_inserter(given));
    for (const StepBinding& binding : bindings_of(step)) {
      const std::string value = debugging_.traps_nan ? trapped_binding(binding.name, binding.reference) : binding.name;
      taken.push_back(debugging_.for_debugger ? debugger_parameter(graph_, binding) : parameter(graph_, binding));
      given.push_back(debugging_.for_debugger && count_ranges(binding.reference) > 0
                          ? "{" + view_arguments(binding.name, value, binding.reference, print_) + "}"
                          : value);
    }
    write_body(body, taken, step.scope, step.body);

    const std::string call = fmt::format("{}({});", body, commas(given));
    out_.open("[[gnu::always_inline]] inline void {}({})", body_function(graph_, index), commas(arguments));
    if (debugging_.traps_nan) {
      write_trapped_call(out_, graph_, index, print_, call);
    } else {
      out_.line("{}", call);
    }
    out_.close();
  }

  void write_alias(const std::string& alias, ir::Code type) {
    type.text = fmt::format("using {} = {};", alias, type.text);
    type.column = 1;
    out_.user_code(type);
    aliases_.push_back(alias);
  }

  void write_integer(const ir::Scope::Integer& integer) {
    const bool constant = integer.value.op == cnc::Expr::Op::constant;
    out_.line("{} std::int64_t {} = {};", constant ? "constexpr" : "const", integer.name, print_(integer.value));
  }

  void open_function(std::string_view result, std::string_view name, const std::vector<std::string>& arguments,
                     int scope) {
    out_.blank();
    const std::string_view qualifiers = on_device_                ? "__device__ __forceinline__"
                                        : debugging_.for_debugger ? "[[gnu::noinline]]"
                                                                  : "[[gnu::always_inline]] inline";
    out_.open("{} {} {}({})", qualifiers, result, name, commas(arguments));
    for (const auto& integer : graph_.scopes[scope].integers) write_integer(integer);
    for (const auto& alias : graph_.scopes[scope].aliases) out_.line("using {} = {};", alias.name, alias.type.text);
    if (graph_.scopes[scope].sees_host) out_.line("void* const cnc_host = cnc_parameters.host;");
    for (const auto& typed : graph_.scopes[scope].typed) {
      if (typed.parameter && graph_.typed_parameters[*typed.parameter].is_derived) {  // It may be a large table.
        out_.line("const auto& {} = cnc_parameters.value{};", typed.name, *typed.parameter);
        continue;
      }
      const std::string value =
          typed.parameter ? fmt::format("cnc_parameters.value{}", *typed.parameter) : typed.literal;
      out_.line("const auto {} = static_cast<{}>({});", typed.name, typed.type.text, value);
    }
  }

  void write_body(const std::string& name, const std::vector<std::string>& arguments, int scope, const ir::Code& body) {
    open_function("void", name, arguments, scope);
    out_.open("");
    out_.user_code(body);
    out_.close();
    if (debugging_.for_debugger && closes_on_own_line(body))
      out_.line("#line {} {}", body.line + std::ranges::count(body.text, '\n'), string_literal(body.path));
    out_.close();
    if (debugging_.for_debugger) out_.return_to_own_lines();
  }

  void write_value(const std::string& name, const std::vector<std::string>& arguments, int item, int scope,
                   const ir::Value& value) {
    open_function(item_type(graph_, item), name, arguments, scope);
    const std::string type = item_type(graph_, item);
    out_.line("return {}", value.is_list ? type + "{" : "cnc::converted<" + type + ">(");
    out_.user_code(value.code);
    out_.line("{};", value.is_list ? '}' : ')');
    out_.close();
  }

  CodeWriter& out_;
  const ir::Graph& graph_;
  bool on_device_;
  ir::Debugging debugging_;
  ExprPrinter print_;
  std::vector<std::string> aliases_;
};

}  // namespace

std::string item_type(const ir::Graph& graph, int item) { return numbered_name("Item", item, graph.items[item].name); }

std::string value_type(int parameter) { return fmt::format("cnc_Value{}", parameter); }

std::string body_function(const ir::Graph& graph, int step) {
  return numbered_name("step", step, graph.steps[step].name);
}

std::string fallback_function(const ir::Graph& graph, int step, int read) {
  return numbered_name("else", step, graph.steps[step].reads[read].name);
}

std::string coarse_function(const ir::Graph& graph, int coarse) {
  return numbered_name("coarse", coarse, graph.steps[graph.coarse_steps[coarse].step].name);
}

std::string coarse_fallback_function(const ir::Graph& graph, int coarse, int block) {
  return numbered_name("coarse_else", coarse, graph.coarse_steps[coarse].blocks[block].name);
}

std::string output_fallback_function(int output) { return fmt::format("cnc_output_else{}", output); }

std::vector<std::string> size_members(const ir::Graph& graph, std::string_view parameters) {
  std::vector<std::string> members;
  members.reserve(graph.sizes.size());
  for (const ir::Size& size : graph.sizes) members.push_back(fmt::format("{}.{}", parameters, poly::size_name(size)));
  return members;
}

int count_ranges(const ir::Reference& reference) {
  return static_cast<int>(
      std::ranges::count_if(reference.keys, [](const ir::Key& key) { return key.last.has_value(); }));
}

void write_opening(CodeWriter& out, const ir::Graph& graph) {
  out.line("// Generated by cncc from the graph {}.", string_literal(graph.name));
  out.line("#include <cnc/kernel.hpp>");
  for (const std::string& header : further_headers(graph)) out.line("#include <{}>", header);
  if (graph.debugging.traps_nan) out.line("#include <cnc/nan_trap.hpp>");
  if (graph.debugging.for_debugger) out.line("#include <cnc/debug_view.hpp>");
  for (const ir::Code& block : graph.preamble) {
    out.blank();
    out.user_code(block);
  }
  out.blank();
  write_warning_settings(out);
  out.blank();
}

void write_in_namespace(CodeWriter& out, const ir::Graph& user, const std::string& name, ir::Graph nested,
                        const std::function<void(const ir::Graph&)>& write) {
  nested.preamble = user.preamble;
  for (const std::string& macro : defined_macros(user)) out.line("#pragma push_macro(\"{}\")", macro);
  out.line("namespace {} {{", name);
  write(nested);
  out.line("}}  // namespace {}", name);
  for (const std::string& macro : defined_macros(user)) out.line("#pragma pop_macro(\"{}\")", macro);
  out.blank();
}

std::vector<std::string> defined_macros(const ir::Graph& graph) {
  std::vector<std::string> macros;
  for (const ir::Code& block : graph.preamble) {
    const std::vector<std::string_view> tokens = syntax::cpp_tokens(block.text);
    for (std::size_t at = 2; at < tokens.size(); ++at) {
      if (tokens[at - 2] == "#" && tokens[at - 1] == "define") macros.emplace_back(tokens[at]);
    }
  }
  return macros;
}

void write_bodies(CodeWriter& out, const ir::Graph& graph, const std::set<int>* device_steps) {
  const std::set<std::string> names = visible_names(graph);
  out.line("// A name in the graph may be a macro elsewhere.");
  for (const std::string& name : names) {
    out.line("#pragma push_macro(\"{}\")", name);
    out.line("#undef {}", name);
  }
  out.blank();

  BodyWriter writer(out, graph, device_steps != nullptr);
  writer.write_types();
  writer.write_parameters();
  if (device_steps != nullptr) {
    for (const int step : *device_steps) writer.write_step(step);
  } else {
    for (int step = 0; step < std::ssize(graph.steps); ++step) writer.write_step(step);
    for (int coarse = 0; coarse < std::ssize(graph.coarse_steps); ++coarse) writer.write_coarse_step(coarse);
    for (int output = 0; output < std::ssize(graph.outputs); ++output) writer.write_output_fallback(output);
  }

  out.blank();
  for (const std::string& name : names) out.line("#pragma pop_macro(\"{}\")", name);
  for (const std::string& macro : defined_macros(graph)) out.line("#undef {}", macro);
}

}  // namespace cncc::emit
