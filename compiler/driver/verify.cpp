// cncc verify: compares tiled runs with the steps run one at a time.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "driver/commands.hpp"
#include "driver/comparison.hpp"
#include "driver/tiled.hpp"
#include "emit/signature.hpp"
#include "emit/untiled.hpp"
#include "model/array_path.hpp"
#include "model/errors.hpp"
#include "poly/within_budget.hpp"

namespace cncc::driver {
namespace {

// A run that has said why it failed.
struct ProgramFailure {
  int status;
};

std::optional<double> given_tolerance(const cnc::CommandLine& line) {
  const std::optional<std::string> text = line.last("--tolerance");
  if (!text) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
  if (error != std::errc() || end != text->data() + text->size() || !std::isfinite(value) || value < 0) {
    throw cnc::UsageError(fmt::format("--tolerance takes a number such as 0 or 1e-12, not '{}'", *text));
  }
  return value;
}

std::string untiled_cpp(CheckedGraph& checked) {
  try {
    return emit::untiled_program(checked.lowered(poly::Lowered::Purpose::reference));
  } catch (const poly::TooComplex& error) {
    checked.diagnostics().report(Code::too_complex, error.range,
                                 fmt::format("{} is too complex to list its tags", error.what()));
    throw GraphError{checked.messages()};
  }
}

// "[u : 100, 3, 4]" for an element of an array.
std::string item_at(const cnc::Signature::Array& array, std::span<const cnc::Index> sizes, std::size_t element) {
  std::vector<cnc::Index> indices(array.keys.size());
  std::vector<cnc::Index> lengths = cnc::shape(array, sizes);
  auto rest = static_cast<cnc::Index>(element);
  for (std::size_t k = indices.size(); k-- > 0;) {
    indices[k] = cnc::evaluate(array.keys[k].first, sizes);
    if (!array.keys[k].last) continue;
    indices[k] += rest % lengths.back();
    rest /= lengths.back();
    lengths.pop_back();
  }
  return fmt::format("[{}{}{}]", array.item_name, indices.empty() ? "" : " : ", fmt::join(indices, ", "));
}

class Verification {
 public:
  explicit Verification(const cnc::CommandLine& line)
      : line_(line),
        request_(build_request(line)),
        tolerance_(given_tolerance(line)),
        ranks_(rank_count(line)),
        signature_(emit::signature_of(CheckedGraph(request_.source).graph())) {}

  void run() {
    const std::vector<std::pair<std::size_t, fs::path>> wanted = wanted_outputs();
    const fs::path tiled = build_tiled(request_);
    const auto run_tiled = [&](const Words& dropped, const Words& extra) {
      Words command = launch_command(tiled, ranks_);
      append(command, extra);
      command.push_back("--stats=" + statistics_file().string());
      execute(command, "tiled", dropped);
    };

    // The tiled run comes first: it is the quicker to find a wrong option.
    run_tiled({"--out", "--stats"}, {});
    if (const auto path = line_.last("--stats")) write_file(*path, read_file(statistics_file()).value_or(""));
    run_reference();
    compare("the tiled run");
    Words results;
    for (const auto& [output, path] : wanted) results.push_back(contents("tiled", output));

    // At sizes small enough to verify, the program's own choice is often a single tile.
    const bool is_tiling_fixed = line_.has("--tile") || line_.has("--volume");
    for (const std::string& size : is_tiling_fixed ? Words{} : Words{"3", "16"}) {
      run_tiled({"--out", "--stats", "--trace"}, {"--tile=" + size});
      compare("the run with --tile " + size);
    }
    if (std::ranges::all_of(wanted, is_plain_file, &std::pair<std::size_t, fs::path>::second)) {
      for (std::size_t i = 0; i < wanted.size(); ++i) write_file(wanted[i].second, results[i]);
    } else {
      save_with_program(tiled);
    }
    fmt::print("{}: {} with the steps run one at a time ({} value{}, {})\n", signature_.name,
               is_tiling_fixed ? "the tiled run agrees" : "3 tiled runs agree", values_, values_ == 1 ? "" : "s",
               widest_tolerance_ > 0 ? fmt::format("within {}", widest_tolerance_) : "bit for bit");
  }

 private:
  [[nodiscard]] std::vector<std::pair<std::size_t, fs::path>> wanted_outputs() const {
    Words names;
    for (const cnc::Signature::Array& output : signature_.outputs) names.push_back(output.name);
    std::vector<std::pair<std::size_t, fs::path>> wanted;
    for (const std::string& given : line_.all("--out")) {
      const std::string name = given.substr(0, given.find('='));
      if (name.size() + 1 >= given.size()) throw cnc::UsageError(fmt::format("--out takes NAME=FILE, not '{}'", given));
      const auto output = std::ranges::find(names, name);
      if (output == names.end()) {
        throw cnc::UsageError(fmt::format("there is no output named '{}'{}", name, cnc::did_you_mean(name, names)));
      }
      if (given == name + "=none") continue;
      const fs::path& path = wanted.emplace_back(output - names.begin(), given.substr(name.size() + 1)).second;
      check_writable(cnc::parse_array_path(path).file);
    }
    return wanted;
  }

  static bool is_plain_file(const fs::path& path) {
    return cnc::parse_array_path(path).format == cnc::ArrayFormat::plain;
  }

  // Only a program can write formats other than .npy, so it runs once more.
  void save_with_program(const fs::path& tiled) const {
    cnc::CommandLine line = line_;
    std::erase_if(line.options,
                  [](const auto& option) { return option.name == "--stats" || option.name == "--trace"; });
    Words command = launch_command(tiled, ranks_);
    append(command, program_arguments(line));
    if (const int status = run_program(command, Capture::output).status; status != 0)
      throw ProgramFailure{status == 2 ? 2 : 1};
  }

  [[nodiscard]] fs::path statistics_file() const { return scratch_.path() / "statistics.json"; }

  [[nodiscard]] fs::path output_file(std::string_view run, std::size_t output) const {
    return scratch_.path() / fmt::format("{}{}.npy", run, output);
  }

  [[nodiscard]] std::string contents(std::string_view run, std::size_t output) const {
    return read_file(output_file(run, output)).value_or("");
  }

  // Passes on the user's options, except those dropped. Returns what the program printed.
  std::string execute(Words command, std::string_view run, const Words& dropped) const {
    cnc::CommandLine line = line_;
    std::erase_if(line.options, [&](const auto& option) { return std::ranges::count(dropped, option.name) > 0; });
    append(command, program_arguments(line));
    for (std::size_t output = 0; output < signature_.outputs.size(); ++output) {
      command.push_back(fmt::format("--out={}={}", signature_.outputs[output].name, output_file(run, output).string()));
    }
    ProcessResult result = run_program(command, Capture::output);
    if (result.status != 0) throw ProgramFailure{result.status == 2 ? 2 : 1};
    return std::move(result.output);
  }

  void run_reference() {
    const fs::path program = build_program({request_.source}, {"untiled", untiled_cpp}).path;
    const std::string printed = execute(
        {program}, "untiled", {"--out", "--stats", "--trace", "--tile", "--volume", "--grid", "--place", "--device"});
    summary_ = nlohmann::json::parse(printed.substr(printed.rfind("\n{")));
  }

  void compare(const std::string& run) {
    const auto sizes = summary_.at("sizes").get<std::vector<cnc::Index>>();
    const auto statistics = nlohmann::json::parse(read_file(statistics_file()).value_or(""));
    if (signature_.stop) {
      const std::string& name = signature_.sizes[signature_.stop->size].name;
      const cnc::Index reached = statistics.at("sizes").at(name);
      if (reached != sizes[signature_.stop->size]) {
        throw cnc::RunError(fmt::format("{} stops at {} = {}, but the steps run one at a time stop at {}", run, name,
                                        reached, sizes[signature_.stop->size]));
      }
    }
    const bool was_coarse = statistics.at("coarse_steps") > 0;
    const bool may_round = request_.fast_math || was_coarse || summary_.at("order_matters").get<bool>();
    values_ = 0;
    for (std::size_t output = 0; output < signature_.outputs.size(); ++output) {
      const cnc::Signature::Array& array = signature_.outputs[output];
      const nlohmann::json& element = summary_.at("outputs").at(output);
      const ElementLayout layout{static_cast<cnc::ElementKind>(element.at("kind").get<std::string>().at(0)),
                                 element.at("bits").get<std::vector<unsigned char>>(),
                                 element.at("real_fields").get<decltype(ElementLayout::real_fields)>()};
      const bool is_real = layout.kind == cnc::ElementKind::real || layout.kind == cnc::ElementKind::complex;
      const double tolerance = is_real ? tolerance_.value_or(may_round ? rounding_tolerance(layout) : 0) : 0;
      widest_tolerance_ = std::max(widest_tolerance_, tolerance);

      const auto count = static_cast<std::size_t>(cnc::element_count(cnc::shape(array, sizes)));
      const auto data = [&](std::string file) { return file.erase(0, file.size() - count * layout.bits.size()); };
      const std::string expected = contents("untiled", output);
      const std::string found = contents("tiled", output);
      if (found.size() != expected.size()) {
        throw cnc::RunError(fmt::format("the output '{}' has another shape in {}", array.name, run));
      }
      values_ += count;
      if (const std::optional<Difference> difference = compare_arrays(data(expected), data(found), layout, tolerance)) {
        throw cnc::RunError(
            fmt::format("{} is {} in {}, but {} with the steps run one at a time; {} of the {} in '{}' {}",
                        item_at(array, sizes, difference->first), difference->found, run, difference->expected,
                        difference->count, count, array.name, difference->count == 1 ? "differs" : "differ"));
      }
    }
  }

  const cnc::CommandLine& line_;
  BuildRequest request_;
  std::optional<double> tolerance_;
  int ranks_;
  cnc::Signature signature_;
  ScratchFolder scratch_;
  nlohmann::json summary_;  // From the untiled run.
  std::size_t values_ = 0;
  double widest_tolerance_ = 0;
};

int verify_graph(const cnc::CommandLine& line) {
  try {
    Verification(line).run();
    return 0;
  } catch (const ProgramFailure& failure) {
    return failure.status;
  }
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      "FILE [NAME=VALUE]... [options]",
      "Compare tiled runs with the steps run one at a time",
      "Names the first item of an output that differs. Without --tile or --volume, it also tries tiles of 3 and 16.\n"
      "The run one step at a time keeps every item in memory, so choose small sizes. Values must be equal, unless\n"
      "--fast-math, a coarse step or a floating-point sum or product lets them round: then 1e-10 is allowed, or 1e-4\n"
      "for float.",
      with_run_options({ranks_option, {"--tolerance", "R", "Allow this error, relative to an output's largest value"}}),
      {"cncc verify heat2d.cnc N=100 T=20 --in initial=random",
       "cncc verify heat2d.cnc N=100 T=20 --in initial=random --tile 4x8x8 --ranks 3"},
      verify_graph};
}

}  // namespace cncc::driver
