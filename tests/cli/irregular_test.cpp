// What accesses whose cells depend on data cost, in memory and in messages, and how they fail.
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"
#include "driver/files.hpp"

namespace cncc::test {
namespace {

class Irregular : public CommandTest {
 protected:
  // A band of the given reach, in every round. The step at `bad` reads outside its range in round 4.
  Irregular() {
    folder.write("band.cnc", R"(param N, T, reach, bad = 1000000000;
[long u : t, i]; env <- [u : T, 0..<N];
(start : i) where 0 <= i < N -> [u : 0, i] { u = i; }
(pull : t, i) where 1 <= t <= T, 0 <= i < N <- [old @ u : t-1, 0..<N] -> [u : t, i] {
  for (auto j = std::max<int64_t>(i - reach, 0); j <= std::min(i + reach, N - 1); ++j) u = (u + old(j)) % 1009;
  if (t == 4 && i == bad) u = old(N);
})");
  }

  static double total(const std::string& field) {
    double sum = 0;
    const nlohmann::json statistics = nlohmann::json::parse(driver::read_file("stats.json").value_or(""));
    for (const nlohmann::json& rank : statistics.at("ranks")) sum += rank.at(field).get<double>();
    return sum;
  }
};

TEST_F(Irregular, RanksSendAtMostTwiceTheHaloThatIsRead) {
  for (const int reach : {1, 90}) {
    const Words words{"run", "band.cnc", "N=20000", "T=10", "reach=" + std::to_string(reach), "--stats", "stats.json"};
    const auto with = [&](const Words& more) {
      Words all = words;
      driver::append(all, more);
      output_of(all);
    };
    with({"--out", "u=alone.npy"});
    with({"--out", "u=spread.npy", "--ranks", "4"});
    EXPECT_EQ(driver::read_file("spread.npy"), driver::read_file("alone.npy"));
    const double halo = 10 * 6 * reach;
    EXPECT_THAT(total("values_sent"), testing::AllOf(testing::Ge(halo), testing::Le(2 * halo)));
  }
  EXPECT_THAT(output_of({"explain", "band.cnc", "N=100000000", "T=10", "reach=1", "--ranks", "8"}),
              testing::AllOf(HasSubstr("only the cells that its steps read"), HasSubstr("8 ranks have tiles")));
}

TEST_F(Irregular, AGatherFromEverywhereFallsBackToItsRange) {
  folder.write("mix.cnc", R"(param N; [int u : t, i]; env -> [u : 0, 0..<N]; env <- [end @ u : 4, 0..<N];
(mix : t, i) where 1 <= t <= 4, 0 <= i < N <- [old @ u : t-1, 0..<N] -> [u : t, i] { u = old((i * i * 31 + t) % N) + t; })");
  output_of({"run", "mix.cnc", "N=3000017", "--in", "u=random", "--out", "end=alone.npy"});
  output_of({"run", "mix.cnc", "N=3000017", "--in", "u=random", "--out", "end=spread.npy", "--ranks", "2", "--tile",
             "1500009"});
  EXPECT_TRUE(driver::read_file("spread.npy") == driver::read_file("alone.npy"));
}

TEST_F(Irregular, ARankLoadsOnlyThePagesOfAnInputThatItTouches) {
  folder.write("make.cnc",
               "[long x : i]; env <- [x : 0..<8000000]; (s : i) where 0 <= i < 8000000 -> [x : i] { x = 3 * i; }");
  output_of({"run", "make.cnc", "--out", "x=x.npy"});
  folder.write("peek.cnc", R"(param N; cpp {
#include <sys/resource.h>
}
[long x : i]; [long seen : r]; env -> [x : 0..<N]; env <- [seen : 0..1];
(peek : r) where 0 <= r <= 1 <- [x : 0..<N] -> [seen : r] {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  seen = usage.ru_maxrss * 1024 < 8 * N ? x(r * (N - 1)) : -1;
})");
  EXPECT_THAT(output_of({"run", "peek.cnc", "--in", "x=x.npy", "--ranks", "2"}), HasSubstr("[0, 23999997]"));
}

TEST_F(Irregular, ARankThatFailsEndsThoseThatWaitForItsValues) {
  const ProcessResult result = cncc({"run", "band.cnc", "N=3000", "T=9", "reach=40", "bad=2999", "--ranks", "3",
                                     "--place", "block", "--out", "u=none"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr("(pull : 4, 2999) failed: index 3000 of old is outside its range 0..2999"));
}

TEST_F(Irregular, AFieldThatAScatterHardlyTouchesTakesNoMemory) {
  folder.write("far.cnc", R"(param N, T; require N >= 1;
[long force : t, x] reduce +; [long seen : t]; env <- [seen : T] else 0;
(inject : t, s) where 1 <= t <= T, 0 <= s <= 3 <- [seen : t-1] else 0 -> [force : t, 0..<N] { force(s * (N / 4)) = seen + s; }
(look : t) where 1 <= t <= T <- [force : t, 0..<N] -> [seen : t] { seen = (force(N / 2) + force(1)) % 1000; })");
  EXPECT_THAT(output_of({"run", "far.cnc", "N=20000000", "T=300", "--stats", "stats.json"}), HasSubstr("600"));
  EXPECT_LT(total("peak_bytes"), 1 << 20);
}

TEST_F(Irregular, AFewStepsOfUnknownCostAreSharedByAllRanks) {
  folder.write("few.cnc", "[long x : i]; env <- [x : 0..999]; (s : i) where 0 <= i <= 999 -> [x : i] { x = i; }");
  EXPECT_THAT(output_of({"explain", "few.cnc", "--ranks", "8", "--threads", "4"}), HasSubstr("8 ranks have tiles"));
}

}  // namespace
}  // namespace cncc::test
