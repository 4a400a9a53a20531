// For a longer campaign, run build/tests/random_graphs.
#include <gmock/gmock.h>

#include "differential/generator/trial.hpp"

namespace cncc::test {
namespace {

TEST(Generator, ItsGraphsAreValidAndVaried) {
  std::string all;
  for (int seed = 1; seed <= 40; ++seed) {
    const RandomGraph random = random_graph(seed);
    ASSERT_TRUE(is_proved(random)) << source_text(random);
    all += source_text(random);
  }
  for (const char* feature : {" : t) ", " : t, i, j, k) ", "] else [", "] if ", " reduce ", "%2 == 0", "/2", "w0(q",
                              "w1", "[Pair x", "[std::complex<float> x", "= turned(r"}) {
    EXPECT_NE(all.find(feature), std::string::npos) << feature;
  }
  EXPECT_EQ(source_text(random_graph(7)), source_text(random_graph(7)));
}

TEST(Generator, ItsTimeLoopsAreValidAndVaried) {
  std::string all;
  for (int seed = 1; seed <= 30; ++seed) {
    const RandomGraph random = random_graph(seed, true);
    ASSERT_TRUE(is_proved(random)) << source_text(random);
    all += source_text(random);
  }
  for (const char* feature : {"(i+j)%2 == 1", " reduce +", " : t, i, i]", " : t-2, ", "max(i-1, 0)", ", 0..2]",
                              "i-2..i+2, j-3..j+3", " wrap 0..", " clamp 0..", " mirror 0..", " reduce added<",
                              "stop T where", "h = mix(h, some", "++pick) some0("}) {
    EXPECT_NE(all.find(feature), std::string::npos) << feature;
  }
}

class RandomGraphs : public testing::TestWithParam<int> {};

TEST_P(RandomGraphs, MatchTheReference) {
  prepare_environment();
  const RandomGraph random = random_graph(GetParam());
  const std::optional<Fault> fault = first_fault(random, random_settings(random, GetParam(), 4));
  EXPECT_FALSE(fault) << report(random, *fault);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraphs, testing::Range(1, 25), testing::PrintToStringParamName());

class RandomSolvers : public testing::TestWithParam<int> {};

TEST_P(RandomSolvers, MatchTheReference) {
  prepare_environment();
  const RandomGraph random = random_graph(GetParam(), /*only_time_loops=*/true);
  const std::optional<Fault> fault = first_fault(random, random_settings(random, GetParam(), 4));
  EXPECT_FALSE(fault) << report(random, *fault);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomSolvers, testing::Range(1, 9, 2), testing::PrintToStringParamName());

}  // namespace
}  // namespace cncc::test
