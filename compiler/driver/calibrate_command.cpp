#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "driver/commands.hpp"
#include "driver/tiled.hpp"
#include "driver/toolchain.hpp"
#include "model/calibration.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

using cnc::MachineCosts;

constexpr int timed_runs = 3;
constexpr int fitting_passes = 3;
constexpr double most_change = 50;  // Of a cost from its default, either way.

// A kernel of each kind that the cost model tells apart. Each runs only when its size is given.
constexpr std::string_view probe_graph = R"(
param GRID = 0, TEXT = 0, SWEEP = 0, CHAIN = 0, MATRIX = 0, TABLE = 0;

[double u : t, i, j];
env -> [grid @ u : 0, 0..<GRID, 0..<GRID];
env <- [smoothed @ u : 60, 0..<GRID, 0..<GRID];
(smooth : t, i, j) where 1 <= t <= 60, 0 <= i < GRID, 0 <= j < GRID
  <- [c @ u : t-1, i, j], [w @ u : t-1, i, j-1] else 0, [e @ u : t-1, i, j+1] else 0,
     [n @ u : t-1, i-1, j] else 0, [s @ u : t-1, i+1, j] else 0
  -> [next @ u : t, i, j] { next = 0.2 * (c + w + e + n + s); }

[uint8_t letter : i];
[int d : i, j];
env -> [text @ letter : 0..<TEXT];
env <- [distance @ d : TEXT-1, TEXT-1] else 0;
(compare : i, j) where 0 <= i < TEXT, 0 <= j < TEXT
  <- [x @ letter : i], [y @ letter : j], [up @ d : i-1, j] else 1, [left @ d : i, j-1] else 2, [both @ d : i-1, j-1] else 0
  -> [best @ d : i, j] { best = std::min(std::min(up, left) + 1, both + (x != y)); }

[double v : t, i, j];
env -> [field @ v : 0, 0..<SWEEP, 0..<SWEEP];
env <- [swept @ v : 40, 0..<SWEEP, 0..<SWEEP];
(sweep : t, i, j) where 1 <= t <= 40, 0 <= i < SWEEP, 0 <= j < SWEEP
  <- [n @ v : t, i-1, j-1..j+1] else 0, [w @ v : t, i, j-1] else 0,
     [e @ v : t-1, i, j..j+1] else 0, [s @ v : t-1, i+1, j-1..j+1] else 0
  -> [next @ v : t, i, j] { next = (n(j-1) + n(j) + n(j+1) + w + e(j) + e(j+1) + s(j-1) + s(j) + s(j+1)) / 9; }

[double link : i];
env <- [end @ link : CHAIN-1] else 0;
(follow : i) where 0 <= i < CHAIN <- [x @ link : i-1] else 1 -> [y @ link : i] { y = 0.5 * x + 1; }

[double a : i, j];
[double c : i, j, k];
env -> [matrix @ a : 0..<MATRIX, 0..<MATRIX];
env <- [square @ c : 0..<MATRIX, 0..<MATRIX, MATRIX];
(multiply : i, j, k) where 0 <= i < MATRIX, 0 <= j < MATRIX, 0 <= k < MATRIX
  <- [x @ a : i, k], [y @ a : k, j], [sum @ c : i, j, k] else 0 -> [next @ c : i, j, k+1] { next = std::fma(x, y, sum); }

[float cell : i, j];
[float p : i, j];
[float q : i, j];
env -> [table @ cell : 0..<TABLE, 0..<TABLE];
env <- [sums @ q : 0..<TABLE, 0..<TABLE];
<spot : i, j> where 0 <= i < TABLE, 0 <= j < TABLE;
<spot> :: (across), (down);
(across : i, j) <- [x @ cell : i, j], [sum @ p : i, j-1] else 0 -> [next @ p : i, j] { next = sum + x; }
(down : i, j) <- [x @ p : i, j], [sum @ q : i-1, j] else 0 -> [next @ q : i, j] { next = sum + x; }
tile (across) along i, j;
tile (down) along j, i;
)";

// A run whose time depends mostly on one cost.
struct Probe {
  double MachineCosts::* cost;
  Words arguments;
  int ranks = 1;
  double seconds = INFINITY;
};

std::vector<Probe> probes_for(int ranks) {
  std::vector<Probe> probes{{&MachineCosts::tile_scale, {"TEXT=800", "--tile=4"}},
                            {&MachineCosts::vector_scale, {"GRID=1500"}},
                            {&MachineCosts::wave_scale, {"TEXT=12000", "SWEEP=1000"}},
                            {&MachineCosts::serial_scale, {"CHAIN=10000000"}},
                            {&MachineCosts::register_scale, {"MATRIX=900"}},
                            {&MachineCosts::per_edge, {"TABLE=600", "--tile=4"}},
                            {&MachineCosts::array_per_byte, {"TABLE=3000"}}};
  if (ranks > 1) probes.push_back({&MachineCosts::per_letter, {"TABLE=600", "--tile=4", "--place=cyclic,*"}, ranks});
  for (Probe& probe : probes) {
    append(probe.arguments, {"--threads=1", "--in=grid=random", "--in=text=random", "--in=field=random",
                             "--in=matrix=random", "--in=table=random"});
  }
  return probes;
}

std::string output_of(Words command, const Words& arguments = {}) {
  append(command, arguments);
  ProcessResult result = run_program(command, Capture::output);
  if (result.status != 0) throw cnc::RunError("a measurement failed, so nothing is saved");
  return std::move(result.output);
}

class Calibrator {
 public:
  explicit Calibrator(int ranks) : ranks_(ranks), probes_(probes_for(ranks)) {}

  MachineCosts run() {
    write_file(folder_.path() / "probes.cnc", probe_graph);
    program_ = build_tiled({{folder_.path() / "probes.cnc", {}}});
    measure_messages();
    // In turns, so that a slow spell of the machine falls on all.
    for (int round = 0; round < timed_runs; ++round) {
      for (Probe& probe : probes_) probe.seconds = std::min(probe.seconds, measured(probe));
    }
    for (int pass = 0; pass < fitting_passes; ++pass) {
      for (const Probe& probe : probes_) fit(probe);
    }
    return costs_;
  }

 private:
  void measure_messages() {
    const CppProgram source{"measure",
                            "namespace cnc { int measure_main(); }\nint main() { return cnc::measure_main(); }\n"};
    const fs::path program = Toolchain(/*fast_math=*/false).build(source, Cache()).program;
    costs_ = cnc::parse_calibration(output_of(launch_command(program, ranks_)), program);
  }

  [[nodiscard]] double measured(const Probe& probe) const {
    setenv(cnc::calibration_variable, "", 1);
    const fs::path statistics = folder_.path() / "statistics.json";
    Words command = launch_command(program_, probe.ranks);
    command.push_back("--stats=" + statistics.string());
    output_of(command, probe.arguments);
    return nlohmann::json::parse(read_file(statistics).value_or("")).at("seconds");
  }

  [[nodiscard]] double predicted(const Probe& probe, double cost) const {
    MachineCosts costs = costs_;
    costs.*probe.cost = cost;
    const fs::path trial = folder_.path() / "trial.json";
    write_file(trial, cnc::calibration_text(costs));
    setenv(cnc::calibration_variable, trial.c_str(), 1);
    const std::string json = output_of({program_, "--json", fmt::format("--ranks={}", probe.ranks)}, probe.arguments);
    return nlohmann::json::parse(json).at("predicted_seconds");
  }

  // A prediction is close to linear in each cost.
  void fit(const Probe& probe) {
    const double usual = MachineCosts{}.*probe.cost;
    const double base = predicted(probe, usual);
    const double rise = predicted(probe, 2 * usual) - base;
    if (rise > 0)
      costs_.*probe.cost = usual * std::clamp(1 + (probe.seconds - base) / rise, 1 / most_change, most_change);
  }

  int ranks_;
  std::vector<Probe> probes_;
  ScratchFolder folder_;
  fs::path program_;
  MachineCosts costs_;
};

int calibrate(const cnc::CommandLine& line) {
  if (!line.operands.empty()) throw cnc::UsageError("calibrate takes no file; it measures graphs of its own");
  const int ranks = line.has("--ranks") ? rank_count(line) : 2;
  const fs::path path = cnc::calibration_path();
  if (path.empty())
    throw cnc::RunError(fmt::format("set {} to the file in which to save the result", cnc::calibration_variable));
  std::error_code reported_below;
  create_directories(path.parent_path(), reported_below);
  check_writable(path);

  const std::string text = cnc::calibration_text(Calibrator(ranks).run());
  write_file(path, text);
  fmt::print("{}Saved in {}\n", text, path.string());
  return 0;
}

}  // namespace

Command calibrate_command() {
  return {
      "calibrate",
      "[options]",
      "Measure this machine for the cost model",
      "Times messages among the ranks, 2 by default, and some small graphs. Later runs use the result to place their\n"
      "tiles, which never changes what they compute. Use a quiet machine. The result is saved in the file that\n"
      "CNCC_CALIBRATION names, or else in ~/.config/cncc/calibration.json.",
      {ranks_option},
      {"cncc calibrate", "CNCC_CALIBRATION=cluster.json cncc calibrate --ranks 64"},
      calibrate};
}

}  // namespace cncc::driver
