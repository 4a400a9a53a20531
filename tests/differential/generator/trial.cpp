#include "differential/generator/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "differential/generator/dice.hpp"
#include "differential/generator/reference.hpp"
#include "driver/command.hpp"
#include "driver/installation.hpp"

namespace cncc::test {
namespace {

using driver::append;
using driver::Words;
namespace fs = std::filesystem;

std::string npy_file(const ArrayValues& array) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", array.numpy_type,
                                   fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  header.resize(181, ' ');
  return std::string("\x93NUMPY\x01\0\xb6\0", 10) + header + '\n' + array.data;
}

// Empty if it succeeds in time.
std::string failure_of(const Words& command) {
  Words limited{"timeout", "--kill-after=5", "90"};
  append(limited, command);
  const driver::ProcessResult result = driver::run_process(limited, driver::Capture::output_and_errors);
  if (result.status == 0) return {};
  const std::size_t error = result.errors.rfind('\n', result.errors.find("error"));
  return fmt::format("exit status {}: {:.1500}", result.status, result.errors.substr(error + 1));
}

// One build of a graph.
class Trial {
 public:
  explicit Trial(const RandomGraph& random) : random_(random), graph_(random.graph) {}

  // Empty if it succeeds. The cache is its own, or a long campaign would fill the user's.
  [[nodiscard]] std::string build() {
    const fs::path tests = driver::installation::executable().parent_path();
    const std::string level = random_.is_optimised ? "O3" : "O0";
    const std::string flags =
        fmt::format("CXXFLAGS=-{} -include '{}' {}", level, (tests / level / "kernel.hpp").string(),
                    driver::environment_variable("CXXFLAGS"));
    driver::write_file(file("random.cnc"), source_text(random_));
    if (random_.is_used) driver::write_file(file("user.cnc"), user_text(random_));
    Words command{"env",   "CNCC_CACHE=" + file("cache"),
                  flags,   tests / "../bin/cncc",
                  "build", file(random_.is_used ? "user.cnc" : "random.cnc")};
    append(command, {"-o", file("program")});
    if (random_.is_for_gpu) command.emplace_back("--gpu");
    if (std::string failure = failure_of(command); !failure.empty()) return failure;
    Words probe{file("program"), "--explain", "--plan=plain"};
    for (const auto& size : graph_.sizes) probe.push_back(size.name + "=0");
    has_plain_plan_ = !random_.is_for_gpu && failure_of(probe).find("does not apply") == std::string::npos;
    return {};
  }

  std::optional<Fault> run(const Setting& setting) {
    const Expectation expected = expectation(random_, setting.sizes);
    Words given = arguments(setting);
    Words files{"--stats=" + file("stats")};
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) {
      const std::string& name = graph_.inputs[i].name;
      driver::write_file(file(name + ".npy"), npy_file(expected.inputs[i]));
      files.push_back(fmt::format("--in={}={}.npy", name, file(name)));
    }
    for (const ir::Array& output : graph_.outputs) {
      fs::remove(file(output.name + ".npy"));
      files.push_back(fmt::format("--out={}={}.npy", output.name, file(output.name)));
    }
    if (setting.is_watched) given.push_back(fmt::format("--watch={}:1000", graph_.outputs.at(0).name));
    std::string failure = pause(setting, files);
    const bool resumes = setting.pauses > 0 && fs::exists(file("saved/checkpoint.json"));
    if (resumes) given.push_back("--checkpoint=" + file("saved"));
    Words command = driver::launch_command(file("program"), setting.ranks);
    append(command, given);
    append(command, files);
    if (failure.empty()) failure = failure_of(command);
    if (!failure.empty()) return Fault{Fault::Kind::run, setting, failure, given};
    const auto statistics = nlohmann::json::parse(driver::read_file(file("stats")).value_or(""));
    for (const nlohmann::json& stage : statistics.at("stages")) {
      if (!setting.tile.empty() || !setting.options.empty() || setting.ranks > 1) break;
      axis_counts_[setting.is_plain && has_plain_plan_].insert(stage.at("tile").size());
    }
    const std::string wrong = difference(expected, resumes ? expected.steps : statistics.at("steps").get<ir::Index>());
    return wrong.empty() ? std::nullopt : std::optional(Fault{Fault::Kind::value, setting, wrong, given});
  }

 private:
  [[nodiscard]] std::string file(const std::string& name) const { return scratch_.path() / name; }

  // Each run finds a signal waiting, and so leaves after its first piece. Empty if none fails.
  [[nodiscard]] std::string pause(const Setting& setting, const Words& files) const {
    fs::remove_all(file("saved"));
    for (int run = 0; run < setting.pauses; ++run) {
      const Setting other{.sizes = setting.sizes,
                          .options = {fmt::format("--jitter={}", setting.sizes.back() + run + 1)},
                          .is_plain = setting.is_plain == (run % 2 == 0)};
      Words command = driver::launch_command("env", run == 0 ? setting.ranks : 1);
      append(command, {"--block-signal=USR2", "sh", "-c", R"(kill -USR2 $$; exec "$@")", "sh", file("program")});
      append(command, arguments(other));
      append(command, files);
      command.push_back("--checkpoint=" + file("saved"));
      std::string failure = failure_of(command);
      if (failure.starts_with(fmt::format("exit status {}", cnc::paused_status))) continue;
      const bool cannot_pause = run == 0 && failure.find("cannot have checkpoints") != std::string::npos;
      return cannot_pause || failure.empty() ? "" : fmt::format("in pause {}: {}", run, failure);
    }
    return {};
  }

  [[nodiscard]] Words arguments(const Setting& setting) const {
    Words words;
    for (std::size_t i = 0; i < graph_.sizes.size(); ++i) {
      words.push_back(fmt::format("{}={}", graph_.sizes[i].name, setting.sizes[i]));
    }
    const bool plain = setting.is_plain && has_plain_plan_;
    if (plain) words.emplace_back("--plan=plain");
    if (!plain && setting.tile.empty() && setting.options.empty()) words.emplace_back("--volume=1");
    for (const std::size_t axes : axis_counts_[plain]) {
      if (axes == 0 || axes > setting.tile.size()) continue;
      words.push_back(fmt::format("--tile={}", fmt::join(std::span(setting.tile).first(axes), "x")));
    }
    append(words, setting.options);
    if (random_.is_for_gpu) words.emplace_back("--device=gpu");
    return words;
  }

  [[nodiscard]] std::string difference(const Expectation& expected, ir::Index steps) const {
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i) {
      const std::string saved = driver::read_file(file(graph_.outputs[i].name + ".npy")).value_or("");
      const std::string found = saved.substr(saved.find('\n', 10) + 1);
      const ArrayValues& array = expected.outputs[i];
      if (found == array.data) continue;
      const auto element = (std::ranges::mismatch(found, array.data).in1 - found.begin()) / array.element_bytes;
      return fmt::format("element {} of {} is wrong", element, graph_.outputs[i].name);
    }
    return steps == expected.steps ? "" : fmt::format("--stats counts {} steps, not {}", steps, expected.steps);
  }

  const RandomGraph& random_;
  const ir::Graph& graph_;
  driver::ScratchFolder scratch_;
  bool has_plain_plan_ = false;
  std::array<std::set<std::size_t>, 2>
      axis_counts_;  // Of tiled axes in the first plan and the plain one, once each has run.
};

}  // namespace

std::vector<Setting> random_settings(const RandomGraph& random, std::uint64_t seed, int most_ranks) {
  constexpr int runs = 14;
  Dice dice(~seed);
  const int largest = static_cast<int>(random.largest_size);
  std::vector<Setting> settings(runs);
  for (int run = 0; run < runs; ++run) {
    Setting& setting = settings[run];
    for (std::size_t size = 0; size < random.graph.sizes.size(); ++size) {
      const bool is_tiny = run < 2 || dice.percent(5);
      const int most = size == 2 ? static_cast<int>(random.largest_time.value_or(largest)) : largest;
      setting.sizes.push_back(is_tiny ? dice.between(0, 2) : dice.between(most / 3, most));
    }
    setting.is_plain = dice.percent(60);
    if (setting.is_plain && dice.percent(60)) {
      setting.options.push_back(fmt::format("--jitter={}", dice.between(1, 12)));
    } else if (dice.percent(75)) {
      const bool is_square = dice.percent(40);
      for (int axis = 0; axis < 8; ++axis) {
        const int size = dice.one_of({1, 2, 2, 3, 3, 4, 5, 8, 17, largest});
        setting.tile.push_back(is_square && axis > 0 ? setting.tile[0] : size);
      }
    } else if (dice.percent(60)) {
      setting.options.push_back(fmt::format("--volume={}", dice.one_of({1, 6, 40, 300})));
    }
    setting.options.push_back(fmt::format("--threads={}", dice.between(1, 3)));
    setting.is_watched = run % 4 == 2 || (run + 1 == runs && seed % 3 == 1);
    if (run % 4 == 1 && (run + 1 < runs || seed % 3 == 0)) setting.pauses = 1 + static_cast<int>((seed + run) % 3);
    if (run + 1 < runs || most_ranks == 1) continue;  // mpirun takes as long as all the rest.
    setting.ranks = dice.between(2, most_ranks);
    if (dice.percent(75)) {
      setting.options.emplace_back(dice.one_of({"--place=block", "--place=cyclic", "--place=cyclic(2)"}));
    }
  }
  return settings;
}

std::optional<Fault> first_fault(const RandomGraph& random, std::vector<Setting> settings) {
  Trial trial(random);
  if (const std::string failure = trial.build(); !failure.empty()) {
    return Fault{Fault::Kind::build, settings.at(0), failure};
  }
  for (const bool plain : {false, true})
    settings.insert(settings.begin(), {.sizes = std::vector<ir::Index>(random.graph.sizes.size()), .is_plain = plain});
  for (const Setting& setting : settings) {
    if (std::optional<Fault> fault = trial.run(setting)) return fault;
  }
  return std::nullopt;
}

std::string report(const RandomGraph& random, const Fault& fault) {
  Words words = fault.arguments;
  for (const ir::Array& input : random.graph.inputs) words.push_back(fmt::format("--in={}=random", input.name));
  std::string text = fmt::format("// verify: '{}' --ranks={}\n", fmt::join(words, "' '"), fault.setting.ranks);
  if (fault.setting.pauses > 0) text += fmt::format("// after {} pauses\n", fault.setting.pauses);
  std::istringstream lines(fault.message);
  for (std::string line; std::getline(lines, line);) text += "// " + line + '\n';
  return text + source_text(random) + (random.is_used ? "/* It is used by:\n" + user_text(random) + "*/\n" : "");
}

void prepare_environment() {
  setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
  setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
  setenv("OMPI_MCA_oob_tcp_if_include", "lo", 1);
  setenv("OMPI_MCA_btl_tcp_if_include", "lo", 1);
  setenv("OMPI_MCA_pml", "ob1", 1);  // Probing for other networks takes most of a short run.
  setenv("OMPI_MCA_btl", "self,vader", 1);
}

}  // namespace cncc::test
