// The small examples, against plain loops that add in the same order: the bits must be equal.
#include <gtest/gtest.h>

#include "driver/process.hpp"
#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

// `update` is given the grid of the last step, the one being filled, and a cell.
template <class Update>
void expect_sweeps(const std::string& path, Update update) {
  BuiltGraph graph(path);
  for (const Index n : {21, 2}) {
    const Reals initial = noise({n, n}, 1);
    Reals u = initial;
    for (Index t = 0; t < 7; ++t) {
      const Reals old = u;
      for (Index cell = 0; cell < n * n; ++cell) u.cells[cell] = update(old, u, cell / n, cell % n);
    }
    graph.expect({{"T=7"}, {{"initial", initial}}, {{"result", u}}});
  }
}

double five_point_mean(const Reals& u, Index i, Index j) {
  return 0.2 * (u(i, j) + u.or_zero(i, j - 1) + u.or_zero(i, j + 1) + u.or_zero(i - 1, j) + u.or_zero(i + 1, j));
}

TEST(Examples, Heat2d) {
  expect_sweeps("examples/heat2d.cnc",
                [](const Reals& old, const Reals&, Index i, Index j) { return five_point_mean(old, i, j); });
}

TEST(Examples, Plate) {
  expect_sweeps("examples/plate.cnc", [](const Reals& old, const Reals&, Index i, Index j) {
    const bool on_rim = std::min(i, j) == 0 || std::max(i, j) == old.shape[0] - 1;
    return on_rim ? old(i, j) : five_point_mean(old, i, j);
  });
}

TEST(Examples, Seidel2d) {
  expect_sweeps("examples/seidel2d.cnc", [](const Reals&, const Reals& u, Index i, Index j) {
    double sum = 0;
    for (Index near = 0; near < 9; ++near) sum += u.or_zero(i + near / 3 - 1, j + near % 3 - 1);
    return sum / 9;
  });
}

TEST(Examples, Floyd) {
  BuiltGraph graph("examples/floyd.cnc");
  for (const Index n : {19, 0}) {
    const auto weights = noise<int>({n, n}, 1, 1000);
    auto d = weights;
    for (Index k = 0; k < n; ++k) {
      for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j < n; ++j) d(i, j) = std::min(d(i, j), d(i, k) + d(k, j));
      }
    }
    graph.expect({{}, {{"weights", weights}}, {{"distances", d}}});
  }
}

TEST(Examples, Cube3d) {
  BuiltGraph graph("examples/cube3d.cnc");
  for (const Index n : {19, 1}) {
    Array<std::uint32_t> plane({n, n});
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j) {
        for (Index k = 0; k < n; ++k) plane(j, k) += plane.or_zero(j - 1, k) + plane.or_zero(j, k - 1) + 1;
      }
    }
    graph.expect({{argument("N", n)}, {}, {{"corner", scalar(plane.cells.back())}}});
  }
}

TEST(Examples, TheCommandsInTheirCommentsRun) {
  std::filesystem::current_path(CNCC_SOURCE_DIR);
  int commands = 0;
  for (const auto& entry : std::filesystem::directory_iterator(CNCC_SOURCE_DIR "/examples")) {
    if (entry.path().extension() != ".cnc") continue;
    std::ifstream file(entry.path());
    const std::string start = "//   cncc run examples/" + entry.path().filename().string();
    for (std::string line; std::getline(file, line);) {
      if (!line.starts_with(start)) continue;
      cncc::driver::Words words{CNCC_PATH, "run", entry.path()};  // The path that the other tests have in the cache.
      cncc::driver::append(words, cncc::driver::split_words(line.substr(start.size()), "the comment"));
      const auto result = run_process(words, cncc::driver::Capture::output_and_errors);
      EXPECT_EQ(result.status, 0) << line << '\n' << result.errors;
      ++commands;
    }
  }
  EXPECT_GE(commands, 7);
}

}  // namespace
}  // namespace cnc::graphs
