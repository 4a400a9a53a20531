#include "model/signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "model/expression_json.hpp"

namespace cnc {
namespace {

template <class T>
void put_optional(nlohmann::json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

template <class T>
std::optional<T> get_optional(const nlohmann::json& json, const char* key) {
  return json.contains(key) ? std::optional<T>(json.at(key).get<T>()) : std::nullopt;
}

// A sum of multiples of terms that are not themselves sums.
class CollectedSum {
 public:
  CollectedSum(const Expr& expr, const Signature& signature) : signature_(signature) { add(expr, 1); }

  [[nodiscard]] std::string text() const {
    std::string result;
    const auto append = [&](Index factor, const std::string& magnitude) {
      const char* positive = result.empty() ? "" : " + ";
      const char* negative = result.empty() ? "-" : " - ";
      result += (factor < 0 ? negative : positive) + magnitude;
    };
    for (const auto& [term, factor] : terms_) {
      if (factor == 0) continue;
      const bool quotient = term.find_first_of("/%") != std::string::npos;
      if (factor == 1 || (factor == -1 && !quotient)) {
        append(factor, term);
      } else {
        append(factor, fmt::format(fmt::runtime(quotient ? "{}*({})" : "{}*{}"), std::abs(factor), term));
      }
    }
    if (constant_ != 0 || result.empty()) append(constant_, std::to_string(std::abs(constant_)));
    return result;
  }

 private:
  void add(const Expr& expr, Index factor) {
    if (expr.op == Expr::Op::constant) {
      constant_ += factor * expr.value;
    } else if (expr.op == Expr::Op::add || expr.op == Expr::Op::subtract) {
      add(expr.operands[0], factor);
      add(expr.operands[1], expr.op == Expr::Op::add ? factor : -factor);
    } else if (expr.op == Expr::Op::scale) {
      add(expr.operands[0], factor * expr.value);
    } else {
      const std::string term = term_text(expr);
      const auto known = std::ranges::find(terms_, term, &std::pair<std::string, Index>::first);
      (known == terms_.end() ? terms_.emplace_back(term, 0) : *known).second += factor;
    }
  }

  [[nodiscard]] std::string term_text(const Expr& expr) const {
    if (expr.op == Expr::Op::size) return signature_.size_name(expr.value);
    const std::string first = describe(expr.operands[0], signature_);
    if (expr.op == Expr::Op::min || expr.op == Expr::Op::max) {
      return fmt::format("{}({}, {})", expr.op == Expr::Op::min ? "min" : "max", first,
                         describe(expr.operands[1], signature_));
    }
    return fmt::format("{}{}{}", expr.operands[0].op == Expr::Op::size ? first : "(" + first + ")",
                       expr.op == Expr::Op::floor_div ? '/' : '%', expr.value);
  }

  const Signature& signature_;
  std::vector<std::pair<std::string, Index>> terms_;
  Index constant_ = 0;
};

}  // namespace

void to_json(nlohmann::json& json, const Signature::Size& size) {
  json = {{"name", size.name}};
  put_optional(json, "default", size.default_value);
}

void from_json(const nlohmann::json& json, Signature::Size& size) {
  size = {json.at("name"), get_optional<Index>(json, "default")};
}

void to_json(nlohmann::json& json, const Signature::Value& value) {
  json = {{"name", value.name}, {"type", value.type}};
  put_optional(json, "default", value.default_value);
}

void from_json(const nlohmann::json& json, Signature::Value& value) {
  value = {json.at("name"), json.at("type"), get_optional<std::string>(json, "default")};
}

void to_json(nlohmann::json& json, const Signature::Key& key) {
  json["first"] = key.first;
  put_optional(json, "last", key.last);
}

void from_json(const nlohmann::json& json, Signature::Key& key) {
  key = {json.at("first").get<Expr>(), get_optional<Expr>(json, "last")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature::Requirement, condition, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature::Spacing, first, stride)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Signature::Array, name, item, item_name, type, keys, spacings,
                                                in_pieces)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature::Stop, size, condition, runs_ahead)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, name, sizes, values, requirements, inputs, outputs)

std::string to_json_text(const Signature& signature) {
  nlohmann::json json = signature;
  if (!signature.derived_sizes.empty()) json["derived_sizes"] = signature.derived_sizes;
  put_optional(json, "stop", signature.stop);
  json["fingerprint"] = signature.fingerprint;
  // The name comes from a file's, which need not be UTF-8.
  return json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

Signature parse_signature(std::string_view json_text) {
  const nlohmann::json json = nlohmann::json::parse(json_text);
  auto signature = json.get<Signature>();
  signature.fingerprint = json.value("fingerprint", "");
  signature.derived_sizes = json.value("derived_sizes", std::vector<std::string>{});
  signature.stop = get_optional<Signature::Stop>(json, "stop");
  return signature;
}

bool meets_requirements(const Signature& signature, std::span<const Index> sizes) {
  return std::ranges::all_of(signature.requirements, [&](const Signature::Requirement& requirement) {
    return evaluate(requirement.condition, sizes) != 0;
  });
}

double bytes_of(const Signature::Array& array, std::span<const Index> sizes, std::span<const ElementType> item_types) {
  return static_cast<double>(element_count(shape(array, sizes))) * static_cast<double>(item_types[array.item].size);
}

std::vector<Expr> extents(const Signature::Array& array) {
  std::vector<Expr> result;
  for (const Signature::Key& key : array.keys) {
    if (!key.last) continue;
    result.push_back({Expr::Op::add, 0, {{Expr::Op::subtract, 0, {*key.last, key.first}}, Expr::constant(1)}});
  }
  return result;
}

std::vector<Index> shape(const Signature::Array& array, std::span<const Index> sizes) {
  std::vector<Index> result;
  for (const Expr& extent : extents(array)) result.push_back(std::max<Index>(0, evaluate(extent, sizes)));
  return result;
}

Index element_count(std::span<const Index> shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  Index count = 1;
  for (const Index extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) throw std::overflow_error("an array's size overflows 64 bits");
  }
  return count;
}

std::string describe(const Expr& extent, const Signature& signature) { return CollectedSum(extent, signature).text(); }

}  // namespace cnc
