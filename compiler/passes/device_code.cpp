#include "passes/device_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <utility>

#include "cnc/gpu.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::passes {
namespace {

constexpr std::string_view host_keywords = "throw try new delete thread_local asm virtual typeid dynamic_cast";

constexpr std::string_view device_names =
    "std cnc CNC_DEVICE Index floor_div floor_mod ceil_div nodiscard maybe_unused likely unlikely fallthrough "
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t ptrdiff_t array pair "
    "min max clamp swap exchange numeric_limits lowest epsilon infinity quiet_NaN "
    "abs fabs fmin fmax fdim fma sqrt cbrt fmod remainder floor ceil trunc round rint nearbyint lround llround "
    "copysign signbit isnan isinf isfinite ldexp exp exp2 expm1 log log2 log10 log1p pow hypot sin cos tan asin acos "
    "atan atan2 sinh cosh tanh erf erfc fabsf fminf fmaxf fmaf sqrtf expf logf powf sinf cosf tanhf "
    "numbers pi M_PI M_E M_SQRT2 INFINITY NAN INT_MAX INT_MIN INT32_MAX INT32_MIN INT64_MAX INT64_MIN UINT32_MAX "
    "UINT64_MAX";

constexpr std::string_view complex_names = "complex real imag conj norm arg polar";

constexpr std::string_view plain_exceptions =
    "logic_error domain_error invalid_argument length_error out_of_range runtime_error range_error overflow_error "
    "underflow_error";

bool listed(std::string_view list, std::string_view word) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

bool is_word(std::string_view token) {
  return !token.empty() && (std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_');
}

bool is_name(std::string_view token) { return is_word(token) && !syntax::is_cpp_keyword(token); }

bool is_imaginary(std::string_view token) {
  return std::isdigit(static_cast<unsigned char>(token[0])) != 0 &&
         (token.ends_with('i') || token.ends_with("if") || token.ends_with("il"));
}

int nesting(std::string_view token) { return listed("( [ {", token) ? 1 : listed(") ] }", token) ? -1 : 0; }

// Empty beyond either end.
std::string_view token_at(const std::vector<std::string_view>& tokens, std::size_t at) {
  return at < tokens.size() ? tokens[at] : std::string_view();
}

bool has(const std::vector<std::string_view>& tokens, std::string_view token) {
  return std::ranges::count(tokens, token) > 0;
}

// Whether the name stands anywhere as a declarator would.
bool declares(const std::vector<std::string_view>& tokens, std::string_view name) {
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at] != name) continue;
    const bool after_type = is_word(tokens[at - 1]) && !listed("return else case do", tokens[at - 1]);
    const std::string_view next = token_at(tokens, at + 1);
    if ((after_type || token_at(tokens, at - 4) == "complex") && next == "(") return true;
    if ((after_type || listed("> & * , [", tokens[at - 1])) && listed("= ; , ) { : [ ] >", next)) return true;
  }
  return false;
}

std::size_t end_of_directive(std::string_view text, std::size_t at) {
  at = text.find('\n', at);
  while (at != std::string_view::npos && text[at - 1] == '\\') at = text.find('\n', at + 1);
  return std::min(at, text.size());
}

// Puts `call` for the part before the text in each `throw std::runtime_error("text");` and the like.
std::string with_throws_as(std::string_view call, const std::string& body) {
  const std::vector<std::string_view> tokens = syntax::cpp_tokens(body);
  const auto offset = [&](std::size_t at) { return static_cast<std::size_t>(tokens[at].data() - body.data()); };
  std::string text;
  std::size_t done = 0;
  for (std::size_t at = 0; at + 6 < tokens.size(); ++at) {
    if (tokens[at] != "throw" || tokens[at + 1] != "std" || !listed(plain_exceptions, tokens[at + 4]) ||
        tokens[at + 5] != "(")
      continue;
    std::size_t end = at + 6;
    while (token_at(tokens, end).starts_with('"')) ++end;
    if (token_at(tokens, end) != ")" || token_at(tokens, end + 1) != ";" ||
        offset(end) - offset(at + 6) > sizeof(cnc::gpu::Fault::message))
      continue;
    text += body.substr(done, offset(at) - done).append(call);
    done = offset(at + 5) + 1;
  }
  return text + body.substr(done);
}

}  // namespace

std::string device_body(const ir::Step& step) {
  return with_throws_as("cnc::gpu::raise_message(cnc_instance, ", step.body.text);
}

DeviceCode::DeviceCode(const ir::Graph& graph) : graph_(graph) {
  for (int block = 0; block < std::ssize(graph.preamble); ++block) read_block(block);
}

// What this misreads has no name, or the wrong one, and so keeps its users on the CPU.
void DeviceCode::read_block(int block) {
  const std::string_view text = graph_.preamble[block].text;
  Declaration next{.block = block};
  int depth = 0;
  std::size_t offset = 0;
  for (auto token = syntax::next_cpp_token(text, offset); !token.empty();
       token = syntax::next_cpp_token(text, offset)) {
    if (token == "#") {
      const std::size_t end = end_of_directive(text, offset);
      const Tokens line = syntax::cpp_tokens(text.substr(offset, end - offset));
      if (line.size() > 1 && line[0] == "define")
        declarations_.push_back({block, {line.begin() + 1, line.end()}, Declaration::Kind::macro, {line[1]}});
      offset = end;
      continue;
    }
    if (depth == 0 && (token == "}" || (token == "{" && has(next.tokens, "namespace")))) {
      namespaces_.insert(next.tokens.begin(), next.tokens.end());
      next.tokens.clear();
      continue;
    }
    next.tokens.push_back(token);
    depth += nesting(token);
    if (depth > 0 || (token != ";" && token != "}")) continue;
    classify(next);
    if (token == ";" || next.kind == Declaration::Kind::function)
      declarations_.push_back(std::exchange(next, {.block = block}));
  }
}

void DeviceCode::classify(Declaration& declaration) {
  Tokens outer;  // Without what is in brackets, and without a template's head.
  int depth = 0;
  int angles = 0;
  for (const std::string_view token : declaration.tokens) {
    if (token == "template" && outer.empty()) {
      angles = -1;
    } else if (angles != 0) {
      angles = std::max(angles, 0) + (token == "<" ? 1 : 0) - (token == ">" ? 1 : 0);
    } else {
      if (depth == 0) outer.push_back(token);
      depth += nesting(token);
    }
  }

  Names& names = declaration.names;
  names.clear();
  if (listed("struct class union enum using typedef", token_at(outer, 0))) {
    declaration.kind = Declaration::Kind::type;
    if (outer[0] == "typedef") std::ranges::reverse(outer);
    if (const auto name = std::ranges::find_if(outer, is_name); name != outer.end()) names.insert(*name);
    if (outer[0] == "enum") std::ranges::copy_if(declaration.tokens, std::inserter(names, names.end()), is_name);
    return;
  }
  declaration.kind = has(outer, "operator") ? Declaration::Kind::function : Declaration::Kind::variable;
  if (has(outer, "operator")) names.insert("operator");
  for (std::size_t at = 1; at < outer.size() && declaration.kind == Declaration::Kind::variable; ++at) {
    if (!is_name(outer[at - 1]) || !listed("( = { [ ;", outer[at])) continue;
    if (names.empty() && outer[at] == "(") declaration.kind = Declaration::Kind::function;
    if (names.empty() || token_at(outer, at - 2) == ",") names.insert(outer[at - 1]);
  }
}

std::optional<std::string> DeviceCode::reach(Declaration& declaration, std::string_view name) {
  if (std::exchange(declaration.reached, true)) return std::nullopt;
  const Tokens& tokens = declaration.tokens;
  const Tokens head(tokens.begin(), std::ranges::find(tokens, "{"));
  if (declaration.kind == Declaration::Kind::function && !has(head, "constexpr") && !has(head, "CNC_DEVICE"))
    return fmt::format("`{}`, which is neither constexpr nor marked CNC_DEVICE", name);
  if (declaration.kind == Declaration::Kind::variable && !has(head, "constexpr"))
    return fmt::format("`{}`, which is not constexpr", name);

  Names bound;
  if (declaration.kind == Declaration::Kind::macro && tokens.size() > 1 && tokens[1] == "(" &&
      tokens[1].begin() == tokens[0].end()) {
    bound.insert(tokens.begin(), std::ranges::find(tokens, ")"));
  }
  if (auto obstacle = check(tokens, bound, 0)) return obstacle;
  for (Declaration& other : declarations_) {
    if (declaration.kind != Declaration::Kind::type || !other.names.contains("operator") || !has(other.tokens, name))
      continue;
    if (auto obstacle = reach(other, fmt::format("an operator of {}", name))) return obstacle;
  }
  return std::nullopt;
}

std::optional<std::string> DeviceCode::check_name(const Tokens& tokens, std::size_t at) {
  const std::string_view name = tokens[at];
  const std::string_view before = token_at(tokens, at - 1);
  const bool of_complex = listed(complex_names, name);
  uses_complex_ = uses_complex_ || name == "complex" || (of_complex && token_at(tokens, at + 1) == "(");
  if (before == "." || (before == ">" && token_at(tokens, at - 2) == "-")) {
    const bool own = std::ranges::any_of(declarations_, [&](const Declaration& each) {
      return each.kind == Declaration::Kind::type && has(each.tokens, name);
    });
    if (own || of_complex || token_at(tokens, at + 1) != "(" || listed("size fill front back data", name))
      return std::nullopt;
    return fmt::format("`.{}()`", name);
  }
  const bool is_listed = of_complex || listed(device_names, name);
  if (before == ":" && token_at(tokens, at - 3) == "std")
    return is_listed ? std::nullopt : std::optional(fmt::format("`std::{}`", name));

  bool known = namespaces_.contains(name) || is_listed || declares(tokens, name);
  for (Declaration& declaration : declarations_) {
    if (!declaration.names.contains(name)) continue;
    if (auto obstacle = reach(declaration, name)) return obstacle;
    known = true;
  }
  return known ? std::nullopt : std::optional(fmt::format("`{}`, which no `cpp` block defines", name));
}

std::optional<std::string> DeviceCode::check(const Tokens& tokens, const Names& bound, int depth) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    depth += nesting(token);
    if (listed(host_keywords, token) || (token == "static" && depth > 0)) return fmt::format("`{}`", token);
    const bool long_literal = token_at(tokens, at - 1) == "." && !is_word(token) && token.ends_with('L');
    if (long_literal || (token == "long" && token_at(tokens, at + 1) == "double")) return "`long double`";
    if (is_imaginary(token)) return "an imaginary literal";
    if (!is_name(token) || (bound.contains(token) && token_at(tokens, at - 3) != "std")) continue;
    if (auto obstacle = check_name(tokens, at)) return obstacle;
  }
  return std::nullopt;
}

std::optional<std::string> DeviceCode::add_step(int step) {
  const ir::Step& added = graph_.steps[step];
  Names bound(added.variables.begin(), added.variables.end());
  const ir::Code body{with_throws_as("(", added.body.text)};
  std::vector<const ir::Code*> code{&body};
  for (const auto& integer : graph_.scopes[added.scope].integers) bound.insert(integer.name);
  for (const auto& alias : graph_.scopes[added.scope].aliases) {
    bound.insert(alias.name);
    code.push_back(&alias.type);
  }
  for (const auto& typed : graph_.scopes[added.scope].typed) {
    bound.insert(typed.name);
    code.push_back(&typed.type);
  }
  for (const ir::Read& read : added.reads) {
    bound.insert(read.name);
    if (read.fallback) code.push_back(&read.fallback->code);
    for (const ir::Choice& choice : read.choices) code.push_back(&graph_.items[choice.reference.item].type);
  }
  for (const ir::Write& write : added.writes) {
    bound.insert(write.name);
    code.push_back(&graph_.items[write.reference.item].type);
  }
  for (const ir::Code* piece : code) {
    if (const auto obstacle = check(syntax::cpp_tokens(piece->text), bound, 1))
      return fmt::format("({}) uses {}", added.name, *obstacle);
  }
  return std::nullopt;
}

std::optional<std::string> DeviceCode::add_item(int item) {
  Names bound;
  for (const auto& integer : graph_.scopes.front().integers) bound.insert(integer.name);
  const std::optional<std::string> obstacle = check(syntax::cpp_tokens(graph_.items[item].type.text), bound, 1);
  return obstacle ? std::optional(fmt::format("[{}] uses {}", graph_.items[item].name, *obstacle)) : std::nullopt;
}

// Once a function is marked, nvcc checks it. A marked constant has an address on the device.
std::vector<ir::Code> DeviceCode::preamble() const {
  std::vector<ir::Code> blocks = graph_.preamble;
  for (const Declaration& each : std::views::reverse(declarations_)) {
    if (!each.reached || each.kind == Declaration::Kind::macro) continue;
    const bool variable = each.kind == Declaration::Kind::variable;
    int depth = 0;
    for (const std::string_view token : std::views::reverse(each.tokens)) {
      depth -= nesting(token);
      if (depth != (each.kind == Declaration::Kind::type ? 1 : 0)) continue;
      const auto offset = static_cast<std::size_t>(token.data() - graph_.preamble[each.block].text.data());
      std::string& text = blocks[each.block].text;
      if (token == "constexpr") text.insert(offset, variable ? "__device__ " : "CNC_DEVICE ");
      if (token == "inline" && variable) text.erase(offset, token.size());
    }
  }
  return blocks;
}

}  // namespace cncc::passes
