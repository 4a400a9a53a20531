#include <cstring>

#include "long_runs/long_run_test.hpp"

namespace cncc::test {
namespace {

constexpr std::int64_t width = 50'000;
constexpr std::int64_t frames = 1'000;
constexpr std::int64_t movie_bytes = width * frames * std::int64_t{sizeof(int)};

class Streaming : public LongRun {
 protected:
  Streaming() {
    folder.write("film.cnc", R"(param N, T; param int bad = -1; [int x : t, i]; env <- [movie @ x : 0..<T, 0..<N];
(shift : t, i) where 0 <= t < T, 0 <= i < N <- [left @ x : t-1, i-1] else 0 -> [x : t, i]
  { if (t == bad) throw std::runtime_error("too far"); x = left + 1; })");
    build("film.cnc", {fmt::format("N={}", width), fmt::format("T={}", frames)}, {});
  }

  void expect_movie(const std::string& name) const {
    const std::string file = folder.read(name);
    ASSERT_GT(std::ssize(file), movie_bytes);
    EXPECT_THAT(file.substr(0, file.size() - movie_bytes), HasSubstr(fmt::format("({}, {})", frames, width)));
    const char* cells = &file[file.size() - movie_bytes];
    std::vector<int> row(width, 1);
    for (int frame = 0; frame < frames; ++frame, cells += width * sizeof(int)) {
      std::fill(row.begin() + frame, row.end(), frame + 1);
      ASSERT_EQ(std::memcmp(cells, row.data(), width * sizeof(int)), 0) << "frame " << frame;
    }
  }
};

TEST_F(Streaming, AMovieLargerThanMemoryIsWritten) {
  const Words limited{"prlimit", fmt::format("--data={}", movie_bytes * 3 / 4)};
  const ProcessResult result = run(limited + program + Words{"--threads", "2", "--out", "movie=movie.npy"});
  ASSERT_EQ(result.status, 0) << result.errors;
  expect_movie("movie.npy");
}

TEST_F(Streaming, RanksWriteTheirOwnParts) {
  ASSERT_EQ(run(on_ranks(2) + program + Words{"--out", "movie=movie.npy"}).status, 0);
  expect_movie("movie.npy");
}

TEST_F(Streaming, AFailedRunLeavesTheOldFileAndNothingElse) {
  folder.write("movie.npy", "yesterday's");
  const std::set<std::string> before = folder.names();
  expect_failure(program + Words{"bad=900", "--out", "movie=movie.npy"}, "too far");
  EXPECT_EQ(folder.read("movie.npy"), "yesterday's");
  EXPECT_EQ(folder.names(), before);
}

TEST_F(Streaming, AnArchiveGetsTheSameCells) {
  ASSERT_EQ(run(program + Words{"--out", "movie=all.npz:movie"}).status, 0);
  folder.write("copy.cnc", "param T, N; [int x : t, i]; env -> [x : 0..<T, 0..<N]; env <- [y @ x : 0..<T, 0..<N];");
  output_of({"run", "copy.cnc", "--in", "x=all.npz:movie", "--out", "y=movie.npy"});
  expect_movie("movie.npy");
}

}  // namespace
}  // namespace cncc::test
