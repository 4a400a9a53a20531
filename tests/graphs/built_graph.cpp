#include "graphs/built_graph.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include "driver/process.hpp"

namespace cnc::graphs {
namespace {

using cncc::driver::append;
using cncc::driver::Capture;
using cncc::driver::run_process;
using cncc::driver::Words;

struct Way {
  Words launcher;
  Words options;
};

Way on_ranks(const char* ranks, Words options) {
  return {{"env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_oob_tcp_if_include=lo",
           "OMPI_MCA_btl_tcp_if_include=lo", "mpirun", "--timeout", "60", "--oversubscribe", "--bind-to", "none", "-n",
           ranks},
          std::move(options)};
}

std::string output_file(const NamedArray& output) { return fmt::format("out_{}.npy", output.name); }

}  // namespace

BuiltGraph::BuiltGraph(const std::string& path) {
  const auto built = run_process({CNCC_PATH, "build", CNCC_SOURCE_DIR "/" + path, "-o", folder_ / "program"},
                                 Capture::output_and_errors);
  if (built.status != 0 || !built.errors.empty()) throw std::runtime_error(path + ": " + built.errors);
}

void BuiltGraph::expect(const Trial& trial) {
  std::vector<Way> ways{{},
                        {{}, {"--volume", "1", "--threads", "2"}},
                        {{}, {"--tile", "3", "--threads", "2"}},
                        {{}, {"--tile", "16", "--threads", "1"}}};
  if (!std::exchange(tried_ranks_, true)) {
    ways.push_back(on_ranks("3", {"--tile", "4", "--place", "cyclic", "--threads", "1"}));
  }
  const Words program = command(trial);
  for (auto& [words, options] : ways) {
    append(words, program);
    append(words, options);
    SCOPED_TRACE(fmt::format("{}", fmt::join(words, " ")));
    for (const NamedArray& output : trial.outputs) std::filesystem::remove(folder_ / output_file(output));
    const auto result = run_process(words, Capture::output_and_errors);
    ASSERT_EQ(result.status, 0) << result.errors;
    for (const NamedArray& output : trial.outputs) expect_output(output, trial.tolerance);
  }
}

std::string BuiltGraph::failure(const Trial& trial) {
  const auto result = run_process(command(trial), Capture::output_and_errors);
  EXPECT_EQ(result.status, 1);
  return result.errors;
}

Index BuiltGraph::statistic(const std::string& name, const Trial& trial, const Words& options) {
  Words words = command(trial);
  append(words, options);
  append(words, {"--threads", "1", "--stats", folder_ / "stats.json"});
  const auto result = run_process(words, Capture::output_and_errors);
  if (result.status != 0) throw std::runtime_error(result.errors);
  const std::string text = folder_.read("stats.json");
  return std::stoll(text.substr(text.find(':', text.find('"' + name + '"')) + 1));
}

Words BuiltGraph::command(const Trial& trial) const {
  Words words{folder_ / "program"};
  append(words, trial.arguments);
  for (const NamedArray& input : trial.inputs) {
    append(words, {"--in", input.name + "=" + folder_.write(input.name + ".npy", input.header + input.data)});
  }
  for (const NamedArray& output : trial.outputs)
    append(words, {"--out", output.name + "=" + folder_ / output_file(output)});
  return words;
}

void BuiltGraph::expect_output(const NamedArray& expected, double tolerance) const {
  const std::string file = folder_.read(output_file(expected));
  ASSERT_EQ(file.substr(0, expected.header.size()), expected.header) << expected.name;
  const auto found = expected.decode(file.substr(expected.header.size()));
  const auto right = expected.decode(expected.data);
  ASSERT_EQ(found.size(), right.size()) << expected.name;
  long double largest = 1;
  for (const long double value : right) largest = std::max(largest, std::abs(value));
  for (std::size_t cell = 0; cell < right.size(); ++cell) {
    if (std::isnan(found[cell]) && std::isnan(right[cell])) continue;
    ASSERT_LE(std::abs(found[cell] - right[cell]), tolerance * largest)
        << "cell " << cell << " of " << expected.name << " is " << found[cell] << ", not " << right[cell];
  }
}

std::string argument(const char* name, Index value) { return fmt::format("{}={}", name, value); }

}  // namespace cnc::graphs
