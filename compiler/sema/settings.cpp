#include "sema/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "ir/expressions.hpp"
#include "sema/unit.hpp"
#include "support/suggest.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::sema {
namespace {

bool declares_constant(const syntax::File& file, const std::string& name) {
  return std::ranges::any_of(
      file.constants, [&](const syntax::Constant& constant) { return !constant.is_let && constant.name.text == name; });
}

bool declares_type(const syntax::File& file, const std::string& name) {
  return std::ranges::any_of(file.aliases, [&](const syntax::Alias& alias) { return alias.name.text == name; });
}

std::optional<ir::Index> signed_value(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const std::optional<ir::Index> value = syntax::is_cpp_number(text) ? syntax::integer_value(text) : std::nullopt;
  return value && is_negative ? -*value : value;
}

bool looks_like_type(const std::string& text) {
  const auto fits = [](unsigned char each) {
    return std::isalnum(each) != 0 || std::string_view("_:<>, *").find(static_cast<char>(each)) != std::string::npos;
  };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 && std::ranges::all_of(text, fits);
}

void set_constant(Unit& user, const syntax::Use& use, const syntax::Text& name, const syntax::Expression& value,
                  Settings& settings) {
  const std::optional<ir::Expr> given = user.values.integer(value, texts_of(use.variables));
  if (given && !ir::is_constant(*given)) {
    user.diagnostics.report(Code::port_mismatch, value.range,
                            fmt::format("the port '{}' is a constant, so it takes a constant", name.text));
  }
  settings.constants[name.text] = given && ir::is_constant(*given) ? given->value : 0;
}

void set_type(Unit& user, const syntax::Text& name, const syntax::Expression& value, Settings& settings) {
  if (value.kind != syntax::Expression::Kind::name || user.values.is_value(value.text)) {
    user.diagnostics.report(Code::port_mismatch, value.range,
                            fmt::format("the port '{}' is a type, so it takes the name of one", name.text),
                            "give a longer type a name first: type Complex = std::complex<double>;");
  }
  settings.types[name.text] = user.values.type({value.text, value.range}).text;
}

}  // namespace

std::optional<Settings> settings_of(Unit& user, const syntax::Use& use, const syntax::File& used) {
  const int earlier_errors = user.diagnostics.error_count();
  Settings settings;
  for (const auto& [name, value, reference] : use.ports) {
    if (!value) continue;
    if (settings.has(name.text)) {
      user.diagnostics.report(Code::duplicate_name, name.range,
                              fmt::format("the port '{}' is connected twice", name.text));
    } else if (declares_constant(used, name.text)) {
      set_constant(user, use, name, *value, settings);
    } else if (declares_type(used, name.text)) {
      set_type(user, name, *value, settings);
    }
  }
  return user.diagnostics.error_count() == earlier_errors ? std::optional(settings) : std::nullopt;
}

std::optional<Settings> settings_of(const std::vector<std::string>& definitions, const syntax::File& file,
                                    Diagnostics& diagnostics) {
  const int earlier_errors = diagnostics.error_count();
  Settings settings;
  for (const std::string& definition : definitions) {
    const std::string name = definition.substr(0, definition.find('='));
    const std::string value = definition.substr(std::min(name.size() + 1, definition.size()));
    const auto refuse = [&](Code code, const std::string& why, std::string help = {}) {
      diagnostics.report({code, std::nullopt, fmt::format("-D {}: {}", definition, why), std::move(help)});
    };
    if (declares_constant(file, name)) {
      const std::optional<ir::Index> number = signed_value(value);
      if (!number) refuse(Code::bad_constant, fmt::format("the constant '{}' takes a 64-bit integer", name));
      settings.constants[name] = number.value_or(0);
    } else if (declares_type(file, name)) {
      if (!looks_like_type(value)) refuse(Code::wrong_kind, fmt::format("'{}' takes a C++ type", name));
      settings.types[name] = value;
    } else if (!file.lost_names.contains(name)) {
      const bool is_parameter = std::ranges::any_of(
          file.parameters, [&](const syntax::Parameter& parameter) { return parameter.name.text == name; });
      refuse(Code::undefined_name, fmt::format("the graph has no constant or type named '{}'", name),
             is_parameter ? fmt::format("a parameter is given when the graph runs, without -D: {}", definition)
                          : did_you_mean(name, settable_names(file)));
    }
  }
  return diagnostics.error_count() == earlier_errors ? std::optional(settings) : std::nullopt;
}

std::vector<std::string> settable_names(const syntax::File& file) {
  std::vector<std::string> names;
  for (const syntax::Constant& constant : file.constants) {
    if (!constant.is_let) names.push_back(constant.name.text);
  }
  for (const syntax::Alias& alias : file.aliases) names.push_back(alias.name.text);
  return names;
}

}  // namespace cncc::sema
