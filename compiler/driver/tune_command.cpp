#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <set>

#include "driver/commands.hpp"
#include "driver/tiled.hpp"
#include "driver/tuner.hpp"

namespace cncc::driver {
namespace {

// A run that has said why it failed.
struct FailedRun {
  int status;
};

struct TunedStage {
  std::string step;
  Words sequential_axes;
  Words axes;
};

cnc::CommandLine without_options(cnc::CommandLine line, const Words& names) {
  std::erase_if(line.options, [&](const auto& option) { return std::ranges::count(names, option.name) > 0; });
  return line;
}

// A second placed axis needs a grid with two axes.
int most_placed_axes(const cnc::CommandLine& line, int ranks) {
  if (ranks == 1 || line.has("--place") || line.has("--grid")) return 0;
  for (int divisor = 2; divisor * divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) return 2;
  }
  return 1;
}

// Those that a `tile` line can name: not the ones that the compiler makes for `stop`, `by` and `wrap`.
std::set<std::string> nameable_steps(const ir::Graph& graph) {
  std::set<std::string> names;
  for (const ir::Step& step : graph.steps) {
    if (("." + step.name).find(".env.") == std::string::npos) names.insert(step.name);
  }
  if (graph.stop) names.erase(graph.steps[graph.stop->step].name);
  return names;
}

class TuningSession {
 public:
  explicit TuningSession(const cnc::CommandLine& line)
      : line_(line),
        trial_line_(without_options(line, {"--out", "--stats", "--trace", "--progress"})),
        ranks_(rank_count(line)),
        budget_(cnc::parse_positive("--seconds", line.last("--seconds").value_or("120"), 1'000'000)),
        program_(build_tiled(build_request(line))) {}

  void run() {
    const auto deadline = std::chrono::steady_clock::now() + budget_;
    const Setting start = read_stages();
    Words untuned = launch_command(program_, ranks_);
    append(untuned, program_arguments(trial_line_));
    const double first = best_of_three(untuned);
    const double aligned = best_of_three(command_for(trial_line_, start));
    show(start, aligned);

    Tuner tuner(start, aligned, most_placed_axes(line_, ranks_),
                {[&](const Setting& setting) { return try_setting(setting); },
                 [&] { return std::chrono::steady_clock::now() < deadline; },
                 [&](const Setting& setting, double seconds) { show(setting, seconds); }});
    if (!tuner.search()) fmt::print(stderr, "stopped after {} s; --seconds allows longer\n", budget_.count());
    if (first < tuner.best_seconds()) fmt::print(stderr, "the graph ran faster without these lines\n");
    fmt::print("// {:.3g} s, against {:.3g} s untuned\n{}", tuner.best_seconds(), first, directives(tuner.best()));
    if (line_.has("--out") || line_.has("--stats") || line_.has("--trace")) must_run(command_for(line_, tuner.best()));
  }

 private:
  static std::string must_run(const Words& command) {
    ProcessResult result = run_program(command, Capture::output);
    if (result.status != 0) throw FailedRun{result.status == 2 ? 2 : 1};
    return std::move(result.output);
  }

  Setting read_stages() {
    Words command{program_, "--json", "--align-tiles", fmt::format("--ranks={}", ranks_)};
    append(command, program_arguments(without_options(line_, {"--plan"})));
    const nlohmann::json explanation = nlohmann::json::parse(must_run(command));
    std::set<std::string> open = nameable_steps(CheckedGraph(build_request(line_).source).graph());
    Setting setting;
    for (const nlohmann::json& stage : explanation.at("stages")) {
      if (stage.at("axes").empty() || open.erase(stage.at("steps").at(0)) == 0) continue;
      stages_.push_back(
          {stage.at("steps").at(0), stage.at("sequential_axes").get<Words>(), stage.at("axes").get<Words>()});
      setting.push_back({stage.at("tile").get<std::vector<cnc::Index>>(), {}});
    }
    return setting;
  }

  // Trials cut their tiles where the printed lines will.
  [[nodiscard]] Words setting_options(const Setting& setting) const {
    Words words{"--align-tiles"};
    for (std::size_t i = 0; i < setting.size(); ++i) {
      words.push_back(fmt::format("--tile={}={}", stages_[i].step, fmt::join(setting[i].tile, "x")));
      if (!setting[i].place.empty())
        words.push_back(fmt::format("--place={}={}", stages_[i].step, fmt::join(setting[i].place, ",")));
    }
    return words;
  }

  [[nodiscard]] Words command_for(const cnc::CommandLine& line, const Setting& setting) const {
    Words command = launch_command(program_, ranks_);
    append(command, program_arguments(without_options(line, {"--tile", "--volume", "--plan"})));
    append(command, setting_options(setting));
    return command;
  }

  [[nodiscard]] Words with_statistics(Words command) const {
    command.push_back("--stats=" + statistics_.string());
    return command;
  }

  [[nodiscard]] double last_seconds() const {
    return nlohmann::json::parse(read_file(statistics_).value_or("")).at("seconds");
  }

  [[nodiscard]] double best_of_three(const Words& command) const {
    double best = INFINITY;
    for (int repeat = 0; repeat < 3; ++repeat) {
      must_run(with_statistics(command));
      best = std::min(best, last_seconds());
    }
    return best;
  }

  [[nodiscard]] std::optional<double> try_setting(const Setting& setting) const {
    const Words command = with_statistics(command_for(trial_line_, setting));
    if (run_process(command, Capture::output_and_errors).status != 0) return std::nullopt;
    return last_seconds();
  }

  void show(const Setting& setting, double seconds) const {
    fmt::print(stderr, "{:10.3g} s  {}\n", seconds, fmt::join(setting_options(setting), " "));
  }

  [[nodiscard]] std::string directives(const Setting& setting) const {
    std::string text;
    for (std::size_t i = 0; i < setting.size(); ++i) {
      const TunedStage& stage = stages_[i];
      Words axes = stage.sequential_axes;
      Words sizes(axes.size(), "1");
      Words place(axes.size(), "*");
      append(axes, stage.axes);
      append(place, setting[i].place);
      for (const cnc::Index size : setting[i].tile) sizes.push_back(std::to_string(size));
      text += fmt::format("tile ({}) along {} size {};\n", stage.step, fmt::join(axes, ", "), fmt::join(sizes, ", "));
      if (!setting[i].place.empty()) text += fmt::format("place ({}) by {};\n", stage.step, fmt::join(place, ", "));
    }
    return text;
  }

  cnc::CommandLine line_;
  cnc::CommandLine trial_line_;
  int ranks_;
  std::chrono::seconds budget_;
  fs::path program_;
  ScratchFolder scratch_;
  fs::path statistics_ = scratch_.path() / "stats.json";
  std::vector<TunedStage> stages_;
};

int tune_graph(const cnc::CommandLine& line) {
  try {
    TuningSession(line).run();
    return 0;
  } catch (const FailedRun& failure) {
    return failure.status;
  }
}

}  // namespace

Command tune_command() {
  return {
      "tune",
      "FILE [NAME=VALUE]... [options]",
      "Search for the fastest tile sizes and placement",
      "Runs one build many times, starting from --tile or the program's own choice, and prints the best as tile and\n"
      "place lines for the graph. --out, --stats and --trace apply to one last run with the best.",
      with_run_options({ranks_option, {"--seconds", "S", "Start no new trial after this long (default: 120)"}}),
      {"cncc tune heat2d.cnc N=4000 --in initial=random", "cncc tune heat2d.cnc N=4000 --in initial=random --ranks 2"},
      tune_graph};
}

}  // namespace cncc::driver
