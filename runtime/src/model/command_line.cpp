#include "model/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "model/errors.hpp"

namespace cnc {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours, ignoring case.
std::size_t typing_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

[[noreturn]] void refuse_option(const std::string& word, std::span<const Option> known) {
  std::vector<std::string> names;
  for (const Option& option : known) names.emplace_back(option.name);
  const std::string name = word.substr(0, word.find('='));
  if (name == "--trap-nan" || name == "--debug")
    throw UsageError(fmt::format("{0} is a build option: give it to cncc build or cncc run", name));
  throw UsageError(fmt::format("unknown option '{}'{}", name, did_you_mean(name, names)));
}

}  // namespace

std::optional<std::string> CommandLine::last(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::vector<std::string> CommandLine::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const Given& option : options) {
    if (option.name == name) values.push_back(option.value);
  }
  return values;
}

CommandLine parse_command_line(std::span<const std::string> words, std::span<const Option> known) {
  CommandLine line;
  for (auto next = words.begin(); next != words.end();) {
    const std::string word = *next == "-h" ? "--help" : *next;
    ++next;
    if (word == "--") {
      line.operands.insert(line.operands.end(), next, words.end());
      break;
    }
    if (word.size() < 2 || word[0] != '-') {
      line.operands.push_back(word);
      continue;
    }

    const bool is_long = word[1] == '-';
    const std::string name = word.substr(0, is_long ? word.find('=') : 2);
    const auto option = std::ranges::find(known, name, &Option::name);
    if (option == known.end()) refuse_option(word, known);
    std::string value;
    if (word.size() > name.size()) {
      if (option->value.empty()) throw UsageError(fmt::format("{} takes no value", name));
      value = word.substr(name.size() + (is_long ? 1 : 0));
    } else if (!option->value.empty() && next != words.end() && !next->starts_with("--")) {
      value = *next++;
    }
    if (value.empty() && !option->value.empty())
      throw UsageError(fmt::format("{0} needs a value: {0} {1}", name, option->value));
    line.options.push_back({name, value});
  }
  return line;
}

Index parse_positive(std::string_view option, std::string_view text, Index most) {
  Index value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 1 || value > most) {
    throw UsageError(fmt::format("{} needs a whole number from 1 to {}, not '{}'", option, most, text));
  }
  return value;
}

double parse_bytes(std::string_view option, const std::string& text) {
  double count = 0;
  const char* const end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, count, std::chars_format::fixed).ptr, end);
  double scale = unit.empty() || unit == "B" ? 1 : 0;
  int power = 0;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    power += 10;
    if (unit == prefix || unit == prefix + "B" || unit == prefix + "iB") scale = std::ldexp(1, power);
  }
  if (std::isfinite(count * scale) && count * scale >= 1) return std::floor(count * scale);
  throw UsageError(fmt::format("{} takes bytes, or a size such as 512M or 1.5G, not '{}'", option, text));
}

std::string columns(const std::vector<std::pair<std::string, std::string>>& rows) {
  std::size_t width = 0;
  for (const auto& [left, right] : rows) width = std::max(width, left.size());
  std::string text;
  for (const auto& [left, right] : rows) text += fmt::format("  {:{}}  {}\n", left, width, right);
  return text;
}

std::string options_help(std::span<const Option> options) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const Option& option : options) rows.emplace_back(fmt::format("{} {}", option.name, option.value), option.help);
  return columns(rows);
}

std::optional<std::string> closest_name(std::string_view word, const std::vector<std::string>& names) {
  std::optional<std::string> best;
  std::size_t least = word.size() / 3 + 1;
  for (const std::string& name : names) {
    const std::size_t distance = name == word ? least : typing_distance(word, name);
    if (distance < least) {
      best = name;
      least = distance;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& names) {
  const std::optional<std::string> name = closest_name(word, names);
  return name ? fmt::format("; did you mean '{}'?", *name) : "";
}

}  // namespace cnc
