// Programs built with --gpu, against their own runs on the CPU: on the test device, and on a real GPU if there is one.
#include <fmt/format.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"
#include "driver/nvcc.hpp"
#include "driver/toolchain.hpp"
#include "model/errors.hpp"
#include "passes/tiling.hpp"

namespace cncc::test {
namespace {

using nlohmann::json;

struct Job {
  Words words;
  std::vector<std::string> outputs;
};

const Job heat{{heat_graph, "N=150", "T=20", "--in=initial=random"}, {"result"}};
const Job stages{{CNCC_SOURCE_DIR "/tests/gpu/graphs/stages.cnc", "N=140", "--in=seed=random", "--in=first=random"},
                 {"field", "history", "picked", "highest", "last"}};
const Job waves{{CNCC_SOURCE_DIR "/tests/gpu/graphs/waves.cnc", "N=60", "--in=start=random", "--in=stripe=random"},
                {"pivots", "result"}};
const Job algebra{{CNCC_SOURCE_DIR "/tests/gpu/graphs/algebra.cnc", "N=45", "--in=A=random"}, {"L"}};
const Job complex{{CNCC_SOURCE_DIR "/tests/gpu/graphs/complex.cnc", "N=6000", "--out=turned=turned.npy"},
                  {"exact", "wave", "root"}};
const Job sums{{CNCC_SOURCE_DIR "/tests/gpu/graphs/sums.cnc", "N=70", "M=4500", "--in=a=random", "--in=line=random",
                "--in=start=random"},
               {"energy", "rows", "columns", "product", "dot", "growth", "picked", "heat", "length", "least",
                "greatest", "count", "diagonals", "bins", "farthest"}};
const Job rounds{{CNCC_SOURCE_DIR "/tests/gpu/graphs/rounds.cnc", "N=100", "T=12", "--in=a=random"},
                 {"result", "norm"}};
const Job settle{{CNCC_SOURCE_DIR "/tests/gpu/graphs/settle.cnc", "N=300", "--in=link=random"}, {"result", "change"}};
constexpr int heat_bytes = 150 * 150 * 8;

bool has_nvcc() {
  try {
    return !driver::Nvcc({}).identity().empty();
  } catch (const cnc::RunError&) {
    return false;
  }
}

class GpuTest : public CommandTest {
 protected:
  struct Outcome {
    std::string bytes;  // Of all outputs.
    json statistics;
    std::string messages;
  };

  static Words command(const char* verb, const Job& job, const std::string& options) {
    Words words{verb, "--gpu"};
    driver::append(words, job.words);
    driver::append(words, driver::split_words(options, "options"));
    return words;
  }

  Outcome outcome_of(const Job& job, const std::string& options) {
    setenv("TEST_DEVICE_SEED", std::to_string(++seed_).c_str(), 1);
    Words words = command("run", job, options + " --stats stats.json");
    for (const std::string& output : job.outputs) words.push_back(fmt::format("--out={0}={0}.npy", output));
    const ProcessResult result = cncc(words);
    EXPECT_EQ(result.status, 0) << result.errors;
    Outcome outcome{{}, json::parse(folder.read("stats.json")), result.errors};
    for (const std::string& output : job.outputs) outcome.bytes += folder.read(output + ".npy");
    return outcome;
  }

  // Returns each run's statistics.
  std::vector<json> expect_same_bits(const Job& job, const std::vector<std::string>& ways) {
    const Outcome on_cpu = outcome_of(job, "--device cpu");
    EXPECT_EQ(on_cpu.statistics["gpu_steps"], 0);
    std::vector<json> statistics;
    for (const std::string& way : ways) {
      const Outcome on_gpu = outcome_of(job, "--device gpu " + way);
      EXPECT_TRUE(on_gpu.bytes == on_cpu.bytes) << way;
      EXPECT_EQ(on_gpu.statistics["steps"], on_cpu.statistics["steps"]) << way;
      statistics.push_back(on_gpu.statistics);
    }
    return statistics;
  }

  // For a graph whose bits depend on its tiles.
  json expect_same_bits_with(const Job& job, const std::string& tiles, const std::string& way = "") {
    Job tiled = job;
    driver::append(tiled.words, driver::split_words(tiles, "options"));
    return expect_same_bits(tiled, {way}).front();
  }

  // Runs the job as a batch system would that ends it after each piece, once in each of the ways.
  std::string bytes_after_pauses(const Job& job, const std::vector<std::string>& ways) {
    output_of({"build", "--gpu", job.words[0], "-o", "program"});
    std::filesystem::remove_all("saved");
    for (const std::string& way : ways) {
      const bool pauses = &way != &ways.back();
      Words words{"./program", "--checkpoint=saved", "--jitter=1"};
      if (pauses)
        words.insert(words.begin(), {"env", "--block-signal=USR2", "sh", "-c", R"(kill -USR2 $$; exec "$@")", "sh"});
      words.insert(words.end(), job.words.begin() + 1, job.words.end());
      driver::append(words, driver::split_words(way, "options"));
      for (const std::string& output : job.outputs) words.push_back(fmt::format("--out={0}=resumed_{0}.npy", output));
      const ProcessResult result = run(words);
      EXPECT_EQ(result.status, pauses ? 75 : 0) << way << result.errors;
      if (&way != ways.data()) {
        EXPECT_THAT(result.errors, HasSubstr("from the checkpoint"));
      }
    }
    std::string bytes;
    for (const std::string& output : job.outputs) bytes += folder.read("resumed_" + output + ".npy");
    return bytes;
  }

  // The last so many values of a file.
  static std::vector<double> doubles_in(const std::string& bytes, std::size_t count) {
    std::vector<double> values(count);
    std::memcpy(values.data(), &bytes.at(bytes.size() - count * sizeof(double)), count * sizeof(double));
    return values;
  }

  // Builds and runs a program that includes what `cncc compile` wrote.
  [[nodiscard]] ProcessResult run_caller(const std::string& caller) const {
    Words options = driver::Nvcc({}).host_options({});
    driver::append(options, driver::split_words(TEST_MPI_INCLUDES, "MPI's folders"));
    const driver::CacheEntry built =
        driver::Toolchain(false).build({"caller", caller, {folder.path()}, {}, {}, options}, driver::Cache());
    return run({built.program});
  }

 private:
  int seed_ = 0;
};

class AnyDevice : public GpuTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "emulated") {
      setenv("NVCC", TEST_NVCC, 1);
    } else if (!has_nvcc() || !std::filesystem::exists("/dev/nvidiactl")) {
      GTEST_SKIP() << "this needs nvcc and a GPU";
    }
  }
  void TearDown() override { users_nvcc.empty() ? unsetenv("NVCC") : setenv("NVCC", users_nvcc.c_str(), 1); }

  std::string users_nvcc = driver::environment_variable("NVCC");
};

class TestDevice : public AnyDevice {
 protected:
  ~TestDevice() override {
    for (const char* name : {"TEST_DEVICE_COUNT", "TEST_DEVICE_OWN", "TEST_DEVICE_BYTES", "TEST_DEVICE_SHARED",
                             "TEST_DEVICE_FAIL", "TEST_DEVICE_FAIL_AFTER"})
      unsetenv(name);
  }
};

INSTANTIATE_TEST_SUITE_P(Gpu, AnyDevice, testing::Values("emulated", "real"),
                         [](const auto& each) { return each.param; });
INSTANTIATE_TEST_SUITE_P(Gpu, TestDevice, testing::Values("emulated"), [](const auto& each) { return each.param; });

TEST_P(AnyDevice, ValuesStayOnTheDeviceBetweenTiles) {
  for (const json& run : expect_same_bits(heat, {"", "--tile 7x90x100 --threads 1", "--tile 13x33x70 --threads 3"})) {
    EXPECT_EQ(run["gpu_steps"], run["steps"]);
    EXPECT_EQ(run["bytes_from_device"], heat_bytes);
    EXPECT_GE(run["bytes_to_device"], heat_bytes);
    EXPECT_LE(run["bytes_to_device"], heat_bytes * 1.2);  // The tiles' halos overlap.
  }
}

TEST_P(AnyDevice, ALargerProblemStreamsThroughItsMemory) {
  setenv("TEST_DEVICE_BYTES", "200000", 1);
  const auto runs =
      expect_same_bits(heat, {"--device-memory 90000", "--device-memory 100K --tile 8x30x50 --threads 2"});
  unsetenv("TEST_DEVICE_BYTES");
  for (const json& run : runs) {
    EXPECT_EQ(run["gpu_steps"], run["steps"]);
    EXPECT_GT(run["bytes_from_device"], heat_bytes);
  }
  expect_refusal(command("run", heat, "--device gpu --device-memory 100K --tile 64"), 2, "give a smaller --tile");
  expect_refusal(command("run", heat, "--device gpu --device-memory 100"), 2, "give more --device-memory");
}

TEST_P(AnyDevice, StagesOfEveryKindMixWithTheCpusAndWithRanks) {
  for (const json& run : expect_same_bits(stages, {"", "--tile 37 --threads 2", "--device-memory 150K",
                                                   "--tile 50 --ranks 3 --place cyclic --threads 1"})) {
    EXPECT_EQ(run["steps"].get<int>() - run["gpu_steps"].get<int>(), 140);
  }
  const std::string explanation = output_of(command("explain", stages, "--device gpu"));
  EXPECT_THAT(explanation, HasSubstr("(prepare) uses `on_host`, which is neither constexpr nor marked CNC_DEVICE"));
  EXPECT_THAT(explanation, HasSubstr("bytes of shared memory"));
}

TEST_P(AnyDevice, AStageThatRunsByWavesKeepsOnlyAFewPlanes) {
  for (const json& run : expect_same_bits(waves, {"", "--tile 5x23x31 --threads 2", "--tile 60 --device-memory 1200K"}))
    EXPECT_EQ(run["gpu_steps"], run["steps"]);  // Unfolded, one tile of 60 would take 1.7 MB.
  const std::string explanation = output_of(command("explain", waves, "--device gpu"));
  EXPECT_THAT(explanation, HasSubstr("[a] folded to one plane"));
}

TEST_P(TestDevice, AStageTakesMoreSharedMemoryOnlyWhereThatIsOffered) {
  const auto shared_bytes = [](const Job& job) {
    const std::string explanation = output_of(command("explain", job, "--device gpu"));
    const std::size_t end = explanation.find(" bytes of shared memory");
    return end == std::string::npos ? 0 : std::stoi(explanation.substr(explanation.rfind(' ', end - 1)));
  };
  EXPECT_THAT(output_of(command("explain", waves, "--device gpu")), HasSubstr("[wide] folded to a few planes"));
  for (const int offered : {99, 227}) {
    setenv("TEST_DEVICE_SHARED", std::to_string(offered).c_str(), 1);
    const int bytes = shared_bytes(waves);
    EXPECT_GT(bytes, 48 << 10);
    EXPECT_LE(bytes, offered << 10);
    expect_same_bits(waves, {"", "--tile 5x23x31 --threads 2"});
  }
  EXPECT_LE(shared_bytes(heat), 48 << 10);  // It would gain too little.
}

TEST_P(AnyDevice, ComplexArithmeticHasTheCpusBits) {
  for (const json& run : expect_same_bits(complex, {"--tile 2500"}))
    EXPECT_EQ(run["steps"].get<int>() - run["gpu_steps"].get<int>(), 2);  // Those that take a root.
  const std::vector<double> turned = doubles_in(folder.read("turned.npy"), 2 * 6000);
  outcome_of(complex, "--device cpu");
  EXPECT_THAT(turned, testing::Pointwise(testing::DoubleNear(1e-9), doubles_in(folder.read("turned.npy"), 2 * 6000)));
}

TEST_P(AnyDevice, ReductionsHaveTheBitsOfTheSameTilesOnTheCpu) {
  const int on_cpu = 70 * 70 + 2 * 70;
  for (const auto& [tiles, way] : {std::pair{"", ""},
                                   {"--tile 5000", ""},
                                   {"--tile 37 --tile along=700 --tile pick=900", "--threads 2 --device-memory 1M"},
                                   {"--tile 19 --tile along=2100 --tile pick=2100", "--ranks 3 --threads 1"}}) {
    const json run = expect_same_bits_with(sums, tiles, way);
    EXPECT_EQ(run["steps"].get<int>() - run["gpu_steps"].get<int>(), on_cpu) << tiles;
  }
  EXPECT_FALSE(outcome_of(sums, "--device cpu --tile 37").bytes == outcome_of(sums, "--device cpu").bytes);
  const std::string explanation = output_of(command("explain", sums, "--device gpu"));
  EXPECT_THAT(explanation, HasSubstr("the steps that add to one cell of [diagonals] do not lie along a tile's loops"));
  EXPECT_THAT(explanation, HasSubstr("a step writes a large range of [bins]"));
  EXPECT_THAT(explanation, HasSubstr("[farthest] is reduced by a function of its own"));
}

TEST_P(AnyDevice, OnlyScalarsCrossTheBusInASolversRound) {
  const json few = expect_same_bits_with(rounds, "--tile 40 T=2");
  const json more = expect_same_bits_with(rounds, "--tile 40 T=12");
  EXPECT_EQ(more["gpu_steps"], more["steps"]);
  EXPECT_EQ(more["bytes_from_device"].get<int>() - few["bytes_from_device"].get<int>(), 10 * 3 * 8);  // From each tile.
  EXPECT_EQ(more["bytes_to_device"].get<int>() - few["bytes_to_device"].get<int>(), 10 * 8);
  expect_same_bits_with(rounds, "--tile 23 T=4", "--ranks 2 --place cyclic --device-memory 40K");
}

TEST_P(AnyDevice, AGraphStopsWhereItDoesOnTheCpu) {
  for (const auto& [tiles, way] : {std::pair{"", ""}, {"--tile 70", "--threads 2"}, {"--tile 110", "--ranks 2"}}) {
    const json run = expect_same_bits_with(settle, tiles, way);
    EXPECT_GT(run["gpu_steps"], 30 * 300);
    EXPECT_EQ(run["gpu_steps"], run["steps"]);
  }
}

TEST_P(AnyDevice, VerifyComparesItsRunWithTheReference) { output_of(command("verify", heat, "N=30 --device gpu")); }

TEST_P(AnyDevice, WhatABodyThrowsIsReportedAsOnTheCpu) {
  const std::string options = "N=1 T=3 ";
  folder.write("late.cnc", R"(param N, T;
[double x : t, i];
env <- [x : T, 0..<N] else 0;
(relax : t, i) where 1 <= t <= T, 0 <= i < N <- [old @ x : t-1, i] else 0 -> [x : t, i]
  { if (old > 0.9) throw std::range_error("it \"grew\"" " too far"); x = old + 0.5; })");
  const Job late{{"late.cnc"}, {}};
  const ProcessResult on_gpu = cncc(command("run", late, options + "--device gpu"));
  EXPECT_EQ(on_gpu.status, 1);
  EXPECT_THAT(on_gpu.errors, HasSubstr("(relax : 3, 0) failed: it \"grew\" too far"));
  EXPECT_EQ(on_gpu.errors, cncc(command("run", late, options + "--device cpu")).errors);
  EXPECT_THAT(output_of(command("explain", late, options + "--device gpu")), HasSubstr("runs on the GPU"));
}

TEST_P(AnyDevice, WatchingChangesNoBit) {
  for (const auto& [job, watch] : {std::pair{heat, "result"}, {rounds, "norm"}, {settle, "change"}}) {
    const std::string options = fmt::format("--tile 60 --jitter 2 --watch {}:2 --device ", watch);
    const Outcome whole = outcome_of(job, "--tile 60 --device cpu");
    const Outcome watched = outcome_of(job, options + "gpu");
    EXPECT_TRUE(watched.bytes == whole.bytes) << watch;
    EXPECT_EQ(watched.statistics["gpu_steps"], whole.statistics["steps"]) << watch;
    EXPECT_NE(watched.messages, "");
    EXPECT_TRUE(watched.messages == outcome_of(job, options + "cpu").messages) << watch;
  }
}

// The checkpoint's tiles replace those of the command line once they have decided a sum's bits. The first segment of a
// `stop` may have no sum yet.
TEST_P(AnyDevice, ACheckpointGoesFromDeviceToDeviceWithTheSameBits) {
  for (const Job& job : {heat, rounds, settle}) {
    const std::string resumed =
        bytes_after_pauses(job, {"--device gpu --tile 40", "--device cpu --tile 40", "--device gpu",
                                 "--device cpu --tile 17", "--device gpu --tile 90"});
    EXPECT_TRUE(resumed == outcome_of(job, "--device cpu --tile 40").bytes) << job.words[0];
  }
}

TEST_P(AnyDevice, AGraphThatIsCalledFromCppRunsThereToo) {
  output_of({"compile", "--gpu", heat_graph, "-o", "."});
  const std::string caller = R"(#include "heat2d.cpp"
#include "heat2d.hpp"
int main() {
  std::vector<double> initial(30 * 30, 1), on_cpu(initial.size()), on_gpu(initial.size());
  heat2d::run({initial.data(), {30, 30}}, {on_cpu.data(), {30, 30}}, {.T = 9}, {.arguments = {"--device=cpu"}});
  for (int call = 0; call < 2; ++call) {
    heat2d::run({initial.data(), {30, 30}}, {on_gpu.data(), {30, 30}}, {.T = 9},
                {.arguments = {"--device=gpu", "--stats=stats.json"}});
  }
  return on_gpu == on_cpu && on_gpu != initial ? 0 : 1;
})";
  const ProcessResult ran = run_caller(caller);
  ASSERT_EQ(ran.status, 0) << ran.errors;
  EXPECT_EQ(json::parse(folder.read("stats.json"))["gpu_steps"], 9 * 30 * 30);
}

// The stage keeps its waves in shared memory, and its loop would never end on a cell that was left unwritten.
TEST_P(AnyDevice, ACallLeavesCudaAsItFoundItEvenAfterAFault) {
  folder.write("creep.cnc", R"(param N = 700, T = 40, stray = 0;
[int u : t, i];
env <- [result @ u : T, 0..<N] else 0;
(creep : t, i) where 1 <= t <= T, 0 <= i < N <- [old @ u : t-1, i-1..i+1] else 0 -> [u : t, i] {
  for (int late = t > 1 && i > 0 && i < N - 1; late && old(i - 1) + old(i + 1) != 2 * (t - 1);) u += old(i);
  u = old(t == 3 && i == 300 ? i + stray : i) + 1;
})");
  EXPECT_THAT(output_of({"explain", "--gpu", "--device=gpu", "creep.cnc"}), HasSubstr("bytes of shared memory"));
  output_of({"compile", "--gpu", "creep.cnc", "-o", "."});
  const ProcessResult ran = run_caller(R"(#include "creep.cpp"
#include "creep.hpp"
#include <cstdio>
int main() {
  int devices = 0, device = -1;
  CNC_CUDA(cudaGetDeviceCount, &devices);
  CNC_CUDA(cudaSetDevice, devices - 1);
  std::vector<int> result(700);
  for (const int stray : {5, 0}) {
    try {
      creep::run({result.data(), {700}}, {.stray = stray}, {.arguments = {"--device=gpu", "--tile=16x512"}});
      std::printf("%d\n", result[300]);
    } catch (const std::exception& error) {
      std::puts(error.what());
    }
    CNC_CUDA(cudaGetDevice, &device);
    if (device != devices - 1) return 1;
  }
})");
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_THAT(ran.output,
              testing::EndsWith("(creep : 3, 300) failed: index 305 of old is outside its range 299..301\n40\n"));
}

TEST_P(AnyDevice, AnIndexOutsideItsRangeIsReportedAsOnTheCpu) {
  const ProcessResult on_gpu = cncc(command("run", stages, "stray=1000 --device gpu"));
  EXPECT_EQ(on_gpu.status, 1);
  EXPECT_THAT(on_gpu.errors, HasSubstr("(pick : 2) failed: index"));
  EXPECT_EQ(on_gpu.errors, cncc(command("run", stages, "stray=1000 --device cpu")).errors);
}

TEST_P(AnyDevice, AFractionalIndexIsReportedAsOnTheCpu) {
  const ProcessResult on_gpu = cncc(command("run", stages, "stray=0.5 --device gpu"));
  EXPECT_EQ(on_gpu.status, 1);
  EXPECT_THAT(on_gpu.errors, HasSubstr(".5 of heights is not a whole number"));
  EXPECT_EQ(on_gpu.errors, cncc(command("run", stages, "stray=0.5 --device cpu")).errors);
}

TEST_P(AnyDevice, CoarseStepsCallCublas) {
  const auto values = [](const Outcome& outcome) { return doubles_in(outcome.bytes, 45 * 45); };
  const std::vector<double> expected = values(outcome_of(algebra, "--device cpu"));
  for (const std::string way : {"--tile 8", "--tile 16 --device-memory 16K --threads 2", "--tile 8 --ranks 2"}) {
    const Outcome outcome = outcome_of(algebra, "--device gpu " + way);
    EXPECT_THAT(values(outcome), testing::Pointwise(testing::DoubleNear(1e-11), expected)) << way;
    EXPECT_GT(outcome.statistics["gpu_steps"], 45 * 45 * 45 + 45 * 45 * 45 / 8) << way;
  }
}

TEST_P(AnyDevice, TheTraceShowsThreePhases) {
  outcome_of(heat, "--device gpu --tile 20x90x90 --trace trace.json");
  const std::string trace = json::parse(folder.read("trace.json")).dump();
  for (const char* lane : {"GPU load", "GPU compute", "GPU store"}) EXPECT_THAT(trace, HasSubstr(lane));
}

TEST_P(TestDevice, AutoWeighsTheWork) {
  EXPECT_EQ(outcome_of(heat, "N=8 --threads 1").statistics["gpu_steps"], 0);
  setenv("TEST_DEVICE_BYTES", "80000000000", 1);
  EXPECT_THAT(output_of(command("explain", heat, "N=16384 T=1000")), HasSubstr("runs on the GPU"));
}

TEST_P(TestDevice, WithoutAGpuOnlyAutoRuns) {
  setenv("TEST_DEVICE_COUNT", "0", 1);
  EXPECT_EQ(outcome_of(heat, "").statistics["gpu_steps"], 0);
  expect_refusal(command("run", heat, "--device gpu"), 1, "there is no GPU: cudaGetDeviceCount failed");
}

TEST_P(TestDevice, AutoStaysOnTheCpuIfTheKernelsCannotLoad) {
  setenv("TEST_DEVICE_BYTES", "80000000000", 1);
  for (const std::string call : {"cudaLibraryLoadData", "cudaFuncGetAttributes"}) {
    setenv("TEST_DEVICE_FAIL", call.c_str(), 1);
    const std::string reason = "the GPU cannot load the kernels: " + call;
    EXPECT_THAT(output_of(command("explain", heat, "N=16384 T=1000")), HasSubstr("stays on the CPU: " + reason));
    EXPECT_EQ(outcome_of(heat, "").statistics["gpu_steps"], 0);
    expect_refusal(command("run", heat, "--device gpu"), 1, reason);
  }
}

TEST_P(TestDevice, OnlyRanksThatShareAGpuDivideItsMemory) {
  setenv("TEST_DEVICE_BYTES", "12000", 1);
  for (const auto& [count, own, share] : {std::tuple{"1", "0", "3000"}, {"2", "0", "4500"}, {"1", "1", "9000"}}) {
    setenv("TEST_DEVICE_COUNT", count, 1);
    setenv("TEST_DEVICE_OWN", own, 1);
    EXPECT_THAT(cncc(command("run", heat, "--device gpu --tile 64 --ranks 3")).errors,
                HasSubstr(fmt::format("and may use {};", share)));
  }
}

TEST_P(TestDevice, AFailedCallIsReportedByName) {
  for (const auto& [call, after] : {std::pair{"cudaMalloc", "0"},
                                    {"cudaLaunchKernel", "9"},
                                    {"cudaMemcpyAsync", "11"},
                                    {"cudaEventSynchronize", "20"},
                                    {"cudaEventRecord", "15"}}) {
    setenv("TEST_DEVICE_FAIL", call, 1);
    setenv("TEST_DEVICE_FAIL_AFTER", after, 1);
    expect_refusal(command("run", heat, "--device gpu --tile 10x60x60 --threads 2"), 1, call + std::string(" failed"));
  }
}

TEST(RealNvcc, CompilesTheKernelsOfEveryExample) {
  if (!has_nvcc()) GTEST_SKIP() << "this needs nvcc";
  std::vector<std::filesystem::path> graphs{stages.words[0], waves.words[0], sums.words[0], settle.words[0]};
  for (const auto& file : std::filesystem::directory_iterator(CNCC_SOURCE_DIR "/examples")) {
    if (file.path().extension() == ".cnc") graphs.push_back(file);
  }
  for (const std::filesystem::path& path : graphs) {
    const driver::BuildRequest request{{path, {}}};
    driver::CheckedGraph checked(request.source);
    const poly::Model& model = checked.lowered().model();
    passes::DeviceGraph device = passes::tile_for_device(model, *passes::schedule(model));
    EXPECT_NE(driver::Nvcc(request).image(checked, device), "");
    for (const passes::DeviceKernel& kernel : device.kernels)
      EXPECT_THAT(kernel.obstacle, testing::Not(HasSubstr("nvcc"))) << path;
  }
}

using WithNvcc = CommandTest;

TEST_F(WithNvcc, AStageThatWouldLoseACallStaysOnTheCpu) {
  if (!has_nvcc()) GTEST_SKIP() << "this needs nvcc";
  folder.write("pairs.cnc", R"(param N;
[std::array<int, 2> p : i]; [int same : i]; [int sum : i];
env -> [p : 0..<N]; env <- [same : 0..<N], [sum : 0..<N];
(compare : i) where 0 <= i < N <- [p : i], [q @ p : N-1-i] -> [same : i] { same = p == q; }
(add : i) where 0 <= i < N <- [p : i], [same : 0..<N] -> [sum : i] { sum = p[0] + std::max(p[1], same(i / 2)); })");
  output_of({"compile", "--gpu", "pairs.cnc", "-o", "."});
  const std::string source = folder.read("pairs.cpp");
  const std::size_t table = source.find("cnc::gpu::StageKernel");
  const std::string kernels = source.substr(table, source.find("image[]") - table);
  EXPECT_THAT(kernels, testing::ContainsRegex("nullptr, \"`[^`]*memcmp[^`]*` makes a call that nvcc cannot"));
  EXPECT_THAT(kernels, HasSubstr("{\"cnc_stage1\""));
}

// nvcc makes a plain copy of these out of the standard library's operators.
TEST_F(WithNvcc, ComplexOperatorsKeepTheirArithmetic) {
  if (!has_nvcc()) GTEST_SKIP() << "this needs nvcc";
  folder.write("z.cnc", R"(param N;
[std::complex<double> z : i]; [std::complex<double> w : i];
env -> [z : 0..N]; env <- [w : 0..<N];
(mix : i) where 0 <= i < N <- [a @ z : i], [b @ z : i+1] -> [w : i] { w = (a + b) * a / b; })");
  folder.write("z.cu", output_of({"check", "z.cnc", "--dump-after=cuda"}));
  const std::string nvcc = driver::environment_variable("NVCC");
  const ProcessResult ptx = run({nvcc.empty() ? "nvcc" : nvcc, "-std=c++20", "--expt-relaxed-constexpr", "-fmad=false",
                                 "-ptx", "-I" CNCC_SOURCE_DIR "/runtime/include", "-o", "z.ptx", "z.cu"});
  ASSERT_EQ(ptx.status, 0) << ptx.errors;
  for (const char* instruction : {"add.rn.f64", "mul.rn.f64", "div.rn.f64"})
    EXPECT_NE(folder.read("z.ptx").find(instruction), std::string::npos) << instruction;
}

TEST_F(WithNvcc, ItsHostCompilerIsThatOfCxx) {
  if (!has_nvcc()) GTEST_SKIP() << "this needs nvcc";
  folder.write("noting-g++",
               fmt::format("#!/bin/sh\n: >>\"$NOTE\"\nexec {} \"$@\"\n", fmt::join(driver::cpp_compiler(), " ")));
  permissions(folder.path() / "noting-g++", std::filesystem::perms::owner_all);
  const ProcessResult result = run({"env", "CXX=nice ./noting-g++ -O2", "NOTE=" + folder / "note", CNCC_PATH, "compile",
                                    "--gpu", heat_graph, "-o", "."});
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_TRUE(folder.names().contains("note"));
}

}  // namespace
}  // namespace cncc::test
