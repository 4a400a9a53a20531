#include "cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "model/command_line.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

constexpr Index most_threads = 4096;
constexpr Index largest_tile_size = Index{1} << 40;
constexpr Index largest_volume = Index{1} << 62;

std::vector<Option> program_options() {
  std::vector<Option> options(run_options.begin(), run_options.end());
  options.insert(options.end(), long_run_options.begin(), long_run_options.end());
  options.push_back({"--explain", "", "Describe the stages, tiles and placement, and do not run"});
  options.push_back({"--json", "", "Explain as JSON"});
  options.push_back({"--dot", "", "Print the tile graph for Graphviz, and do not run"});
  options.push_back({"--ranks", "P", "Explain a run on P ranks"});
  options.push_back({"--help", "", "Show this help"});
  return options;
}

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (const char character : text) {
    if (character == separator) {
      parts.emplace_back();
    } else if (character != ' ') {
      parts.back() += character;
    }
  }
  return parts;
}

// NAME=VALUE, or VALUE with an empty name.
std::pair<std::string, std::string> name_and_value(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

double parse_seconds(std::string_view option, const std::string& text) {
  const double seconds = number_in<double>(text).value_or(-1);
  if (!(seconds >= 0)) throw UsageError(fmt::format("{} needs a number of seconds, not '{}'", option, text));
  return seconds;
}

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& list) {
  std::vector<std::string> names(list.size());
  std::ranges::transform(list, names.begin(), &Named::name);
  return names;
}

std::size_t position_of(const std::string& name, const std::vector<std::string>& names, std::string_view kind) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  std::string hint = did_you_mean(name, names);
  if (hint.empty() && !names.empty()) hint = fmt::format("; it has {}", fmt::join(names, ", "));
  throw UsageError(fmt::format("the graph has no {} '{}'{}", kind, name, hint));
}

void read_parameters(const CommandLine& line, const Signature& signature, RunOptions& options) {
  std::vector<std::string> names = names_of(signature.sizes);
  for (const Signature::Value& value : signature.values) names.push_back(value.name);
  options.sizes.resize(signature.sizes.size());
  options.values.resize(signature.values.size());

  for (const std::string& word : line.operands) {
    const auto [name, value] = name_and_value(word);
    if (name.empty())
      throw UsageError(fmt::format("unexpected argument '{}'; a parameter is given as NAME=VALUE", word));
    if (std::ranges::count(names, name) == 0) {
      if (std::ranges::count(names_of(signature.inputs), name) > 0)
        throw UsageError(fmt::format("{} is an input: write --in {}", name, word));
      if (std::ranges::count(names_of(signature.outputs), name) > 0)
        throw UsageError(fmt::format("{} is an output: write --out {}", name, word));
    }
    const std::size_t position = position_of(name, names, "parameter");
    if (position >= options.sizes.size()) {
      options.values[position - options.sizes.size()] = value;
      continue;
    }
    options.sizes[position] = number_in<Index>(value);
    if (options.sizes[position].value_or(-1) < 0) {
      throw UsageError(fmt::format("the size {} must be a whole number from 0 to 2^63 - 1, not '{}'", name, value));
    }
  }
}

// The value of each array's `option`, if it has one.
std::vector<std::optional<std::string>> array_values(const CommandLine& line, std::string_view option,
                                                     const std::vector<Signature::Array>& arrays,
                                                     std::string_view kind) {
  std::vector<std::optional<std::string>> values(arrays.size());
  for (const std::string& word : line.all(option)) {
    const auto [name, value] = name_and_value(word);
    if (name.empty() || value.empty()) throw UsageError(fmt::format("{} needs NAME=FILE, not '{}'", option, word));
    std::optional<std::string>& slot = values[position_of(name, names_of(arrays), kind)];
    if (slot) throw UsageError(fmt::format("{} {} is given twice", option, name));
    slot = value;
  }
  return values;
}

// With no seed, an input takes its position as one, so that two random inputs differ.
InputSource input_source(const std::string& text, std::size_t position) {
  constexpr std::string_view seeded = "random:";
  if (text == "random") return {"", position};
  if (!text.starts_with(seeded)) return {text};
  const auto seed = number_in<std::uint64_t>(std::string_view(text).substr(seeded.size()));
  if (!seed) throw UsageError(fmt::format("--in needs a whole number as the seed in '{}'", text));
  return {"", *seed};
}

void read_arrays(const CommandLine& line, const Signature& signature, RunOptions& options) {
  for (const auto& text : array_values(line, "--out", signature.outputs, "output")) {
    if (!text) {
      options.outputs.push_back({OutputSink::Kind::print});
    } else {
      options.outputs.push_back({*text == "none" ? OutputSink::Kind::discard : OutputSink::Kind::file, *text});
    }
  }
  for (const auto& text : array_values(line, "--in", signature.inputs, "input")) {
    const std::size_t position = options.inputs.size();
    if (!text && options.action == RunOptions::Action::run) {
      throw UsageError(fmt::format("the input {0} is missing: add --in {0}=FILE or --in {0}=random",
                                   signature.inputs[position].name));
    }
    options.inputs.push_back(text ? std::optional(input_source(*text, position)) : std::nullopt);
  }
}

Distribution distribution(const std::string& word) {
  constexpr std::string_view with_run = "cyclic(";
  if (word == "*") return {Distribution::Kind::none};
  if (word == "block") return {Distribution::Kind::block};
  if (word == "cyclic") return {Distribution::Kind::cyclic};
  if (word.starts_with(with_run) && word.ends_with(')')) {
    const std::string run = word.substr(with_run.size(), word.size() - with_run.size() - 1);
    return {Distribution::Kind::cyclic, parse_positive("--place cyclic(B)", run, largest_tile_size)};
  }
  throw UsageError(fmt::format("--place takes *, block, cyclic or cyclic(B), not '{}'{}", word,
                               did_you_mean(word, {"block", "cyclic"})));
}

Tuning read_tuning(const CommandLine& line) {
  Tuning tuning;
  if (const auto text = line.last("--threads"))
    tuning.threads = static_cast<int>(parse_positive("--threads", *text, most_threads));
  if (const auto text = line.last("--volume")) tuning.volume = parse_positive("--volume", *text, largest_volume);
  if (const auto text = line.last("--plan")) {
    if (*text != "plain" && *text != "tiled")
      throw UsageError(fmt::format("--plan takes plain or tiled, not '{}'", *text));
    tuning.plan = *text == "plain" ? PlanKind::plain : PlanKind::tiled;
  }
  tuning.align_tiles = line.has("--align-tiles");
  if (const auto text = line.last("--soft-limit"))
    tuning.soft_limit = parse_positive("--soft-limit", *text, largest_volume);
  if (const auto text = line.last("--chunk-limit"))
    tuning.chunk_limit = parse_positive("--chunk-limit", *text, largest_volume);
  if (const auto text = line.last("--link-timeout")) tuning.link_timeout = parse_seconds("--link-timeout", *text);
  if (const auto text = line.last("--jitter")) tuning.jitter = parse_positive("--jitter", *text, largest_volume);
  if (const auto text = line.last("--grid")) {
    for (const std::string& part : split_at(*text, 'x'))
      tuning.grid.push_back(static_cast<int>(parse_positive("--grid", part, most_ranks)));
  }
  for (const std::string& word : line.all("--tile")) {
    const auto [step, sizes] = name_and_value(word);
    TileChoice& choice = tuning.tiles.emplace_back(TileChoice{step, {}});
    for (const std::string& part : split_at(sizes, 'x'))
      choice.sizes.push_back(parse_positive("--tile", part, largest_tile_size));
  }
  for (const std::string& word : line.all("--place")) {
    const auto [step, axes] = name_and_value(word);
    PlaceChoice& choice = tuning.places.emplace_back(PlaceChoice{step, {}});
    for (const std::string& part : split_at(axes, ',')) choice.axes.push_back(distribution(part));
  }
  return tuning;
}

void read_long_run(const CommandLine& line, const Signature& signature, RunOptions& options) {
  for (const std::string& word : line.all("--watch")) {
    const std::size_t colon = word.find(':');
    const std::string name = word.substr(0, colon);
    options.watches.push_back({static_cast<int>(position_of(name, names_of(signature.outputs), "output")),
                               colon == std::string::npos
                                   ? 1
                                   : parse_positive("--watch NAME:EVERY", word.substr(colon + 1), largest_volume)});
  }
  options.checkpoint_folder = line.last("--checkpoint");
  if (const auto text = line.last("--checkpoint-every")) {
    if (!options.checkpoint_folder) throw UsageError("--checkpoint-every needs a folder: add --checkpoint DIR");
    options.checkpoint_seconds = parse_seconds("--checkpoint-every", *text);
  }
  if (const auto text = line.last("--memory")) options.memory = parse_bytes("--memory", *text);
}

std::string arrays_help(std::string_view heading, const std::vector<Signature::Array>& arrays,
                        const Signature& signature) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const Signature::Array& array : arrays) {
    std::string type = array.type;
    for (const Expr& extent : extents(array)) type += fmt::format("[{}]", describe(extent, signature));
    rows.emplace_back(array.name, type);
  }
  return rows.empty() ? "" : fmt::format("\n{}:\n{}", heading, columns(rows));
}

std::string parameters_help(const Signature& signature) {
  const auto with_default = [](const std::string& type, const auto& value) {
    return value ? fmt::format("{} (default {})", type, *value) : type;
  };
  std::vector<std::pair<std::string, std::string>> rows;
  rows.reserve(signature.sizes.size() + signature.values.size());
  for (const Signature::Size& size : signature.sizes)
    rows.emplace_back(size.name, with_default("size", size.default_value));
  for (const Signature::Value& value : signature.values)
    rows.emplace_back(value.name, with_default(value.type, value.default_value));
  if (rows.empty()) return "";

  std::string text = "\nParameters (NAME=VALUE; sizes that the inputs' shapes fix may be left out):\n" + columns(rows);
  for (const Signature::Requirement& requirement : signature.requirements)
    text += fmt::format("  requires {}\n", requirement.text);
  return text;
}

}  // namespace

RunOptions parse_run_options(std::span<const std::string> words, const Signature& signature) {
  const CommandLine line = parse_command_line(words, program_options());
  RunOptions options;
  if (line.has("--help")) {
    options.action = RunOptions::Action::help;
    return options;
  }
  if (line.has("--explain")) options.action = RunOptions::Action::explain;
  if (line.has("--json")) options.action = RunOptions::Action::explain_as_json;
  if (line.has("--dot")) options.action = RunOptions::Action::draw;
  if (const auto text = line.last("--ranks")) {
    if (options.action == RunOptions::Action::run) {
      throw UsageError(
          fmt::format("--ranks goes with --explain here; to run, start this program with mpirun -n {}", *text));
    }
    options.explained_ranks = static_cast<int>(parse_positive("--ranks", *text, most_ranks));
  }
  options.tuning = read_tuning(line);
  options.device = gpu::read_settings(line);
  read_parameters(line, signature, options);
  read_arrays(line, signature, options);
  options.stats_path = line.last("--stats");
  options.trace_path = line.last("--trace");
  options.progress = line.has("--progress");
  read_long_run(line, signature, options);
  return options;
}

RunOptions parse_call_options(std::span<const std::string> words) {
  const CommandLine line = parse_command_line(words, run_options);
  if (!line.operands.empty() || line.has("--in") || line.has("--out") || line.has("--progress")) {
    throw UsageError("a call takes parameters and arrays as C++ arguments, and shows no progress");
  }
  RunOptions options{
      .tuning = read_tuning(line), .stats_path = line.last("--stats"), .trace_path = line.last("--trace")};
  options.device = gpu::read_settings(line);
  return options;
}

RunOptions parse_library_options(std::span<const std::string> words, const Signature& signature, bool explains,
                                 std::vector<std::string>& call_options) {
  const CommandLine line =
      explains ? parse_command_line(words, program_options()) : parse_command_line(words, run_options);
  for (const auto& [name, value] : line.options) {
    if (name == "--in" || name == "--out" || name == "--progress" || name == "--help")
      throw UsageError(fmt::format("{} is an option of a program, and not of a call", name));
    call_options.push_back(value.empty() ? name : name + "=" + value);
  }
  if (explains) {
    std::vector<std::string> all{"--explain"};
    all.insert(all.end(), words.begin(), words.end());
    return parse_run_options(all, signature);
  }
  RunOptions options;
  read_parameters(line, signature, options);
  return options;
}

std::string program_help(const std::string& command, const Signature& signature) {
  return fmt::format(
      "Usage: {} [NAME=VALUE]... [options]\n\nRuns the graph {}, alone or under mpirun.\n{}{}{}\nOptions:\n{}", command,
      signature.name, parameters_help(signature), arrays_help("Inputs (--in NAME=FILE)", signature.inputs, signature),
      arrays_help("Outputs (--out NAME=FILE)", signature.outputs, signature), options_help(program_options()));
}

}  // namespace cnc
