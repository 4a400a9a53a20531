#include "driver/tuner.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace cncc::driver {
namespace {

using testing::ElementsAre;

using TimeModel = std::function<std::optional<double>(const Setting&)>;

double octaves_from(cnc::Index size, double best) { return std::abs(std::log2(static_cast<double>(size) / best)); }

Setting tuned(const Setting& start, int placed_axes, const TimeModel& model) {
  Tuner tuner(start, model(start).value(), placed_axes, {model, [] { return true; }, [](const Setting&, double) {}});
  EXPECT_TRUE(tuner.search());
  return tuner.best();
}

TEST(Tuner, FindsTheBestSizesOfEachStage) {
  const Setting best = tuned({{{16, 16}}, {{1024}}}, 0, [](const Setting& s) {
    return 1 + octaves_from(s[0].tile[0], 2) + octaves_from(s[0].tile[1], 512) + octaves_from(s[1].tile[0], 128);
  });
  EXPECT_THAT(best, ElementsAre(StageSetting{{2, 512}}, StageSetting{{128}}));
}

TEST(Tuner, FollowsARidgeOfEqualVolume) {
  const Setting best = tuned({{{64, 64}}}, 0, [](const Setting& s) {
    return 1 + 10 * octaves_from(s[0].tile[0] * s[0].tile[1], 4096) + octaves_from(s[0].tile[1], 256);
  });
  EXPECT_THAT(best[0].tile, ElementsAre(16, 256));
}

TEST(Tuner, SearchesPlacementsAndSkipsFailedRuns) {
  const Setting best = tuned({{{8, 8}}}, 1, [](const Setting& s) -> std::optional<double> {
    if (s[0].tile[0] > 8) return std::nullopt;
    return s[0].place == std::vector<std::string>{"*", "cyclic"} ? 1 : 2;
  });
  EXPECT_THAT(best, ElementsAre(StageSetting{{8, 8}, {"*", "cyclic"}}));
}

TEST(Tuner, StopsWhenTimeIsUp) {
  int runs = 0;
  Tuner tuner({{{8}}}, 1, 0,
              {[&](const Setting&) { return 0.5 / ++runs; }, [&] { return runs == 0; }, [](const Setting&, double) {}});
  EXPECT_FALSE(tuner.search());
  EXPECT_THAT(tuner.best()[0].tile, ElementsAre(32));
}

}  // namespace
}  // namespace cncc::driver
