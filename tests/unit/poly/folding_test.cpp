#include "poly/folding.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "poly/conflicts.hpp"

namespace cncc::poly {
namespace {

std::vector<IntegerVector> listed_points(const isl::set& set) {
  std::vector<IntegerVector> points;
  set.project_out_all_params().foreach_point([&](const isl::point& point) {
    const isl::multi_val values = point.multi_val();
    IntegerVector& coordinates = points.emplace_back(values.size());
    for (int axis = 0; std::int64_t& coordinate : coordinates) coordinate = values.at(axis++).num_si();
  });
  return points;
}

// Lifetimes at fixed sizes, as explicit lists. Shares no reasoning with the analysis: it builds executions.
class ExplicitLifetimes {
 public:
  ExplicitLifetimes(const Lifetimes& lifetimes, const isl::set& sizes) {
    const isl::map writes = lifetimes.writes.intersect_params(sizes);
    const isl::map reads = lifetimes.reads.intersect_params(sizes).intersect_domain(writes.domain());
    const isl::set events = writes.range().unite(reads.range());
    for (const auto& [value, event] : pairs(writes)) values_[value].write = event;
    for (const auto& [value, event] : pairs(reads)) values_[value].reads.push_back(event);
    for (const IntegerVector& event : listed_points(events)) earlier_[event] = {};
    for (const auto& [first, second] : pairs(lifetimes.before.intersect_domain(events).intersect_range(events))) {
      earlier_[second].insert(first);
    }
  }

  // For each two values: run their writes and what must precede them, and see if both are still needed.
  [[nodiscard]] std::vector<std::pair<IntegerVector, IntegerVector>> conflicts() const {
    std::vector<std::pair<IntegerVector, IntegerVector>> found;
    for (const auto& [u, first] : values_) {
      for (const auto& [v, second] : values_) {
        const Events& past = earlier_.at(first.write);
        const Events& other_past = earlier_.at(second.write);
        const auto done = [&](const IntegerVector& event) {
          return past.contains(event) || other_past.contains(event);
        };
        if (u != v && first.needed(done) && second.needed(done)) found.emplace_back(u, v);
      }
    }
    return found;
  }

  // The most values alive at once in the executions that stop just before an event and write all they can: no mapping
  // has fewer cells.
  [[nodiscard]] std::int64_t largest_live_set() const {
    std::int64_t largest = 0;
    for (const auto& [moment, past] : earlier_) {
      const Events& finished = past;
      const auto done = [&](const IntegerVector& event) { return finished.contains(event); };
      largest = std::max<std::int64_t>(largest, std::ranges::count_if(values_, [&](const auto& entry) {
                                         return may_have_run(entry.second.write, finished) && entry.second.needed(done);
                                       }));
    }
    return largest;
  }

 private:
  using Events = std::set<IntegerVector>;

  struct Uses {
    IntegerVector write;
    std::vector<IntegerVector> reads;

    [[nodiscard]] bool needed(const auto& done) const { return !done(write) || !std::ranges::all_of(reads, done); }
  };

  [[nodiscard]] bool may_have_run(const IntegerVector& event, const Events& finished) const {
    return finished.contains(event) || std::ranges::includes(finished, earlier_.at(event));
  }

  static std::vector<std::pair<IntegerVector, IntegerVector>> pairs(const isl::map& map) {
    std::vector<std::pair<IntegerVector, IntegerVector>> listed;
    for (const IntegerVector& point : listed_points(map.wrap().flatten())) {
      const auto middle = point.begin() + map.domain_tuple_dim();
      listed.emplace_back(IntegerVector(point.begin(), middle), IntegerVector(middle, point.end()));
    }
    return listed;
  }

  std::map<IntegerVector, Uses> values_;
  std::map<IntegerVector, Events> earlier_;
};

IntegerVector moduli_at(const ModularMapping& mapping, const isl::set& sizes) {
  IntegerVector moduli;
  for (const MappingRow& row : mapping) {
    moduli.push_back(listed_points(row.modulus.value().as_set().intersect_params(sizes)).at(0).at(0));
  }
  return moduli;
}

bool share_a_cell(const ModularMapping& mapping, const IntegerVector& moduli, const IntegerVector& difference) {
  for (std::size_t row = 0; row < mapping.size(); ++row) {
    const IntegerVector& m = mapping[row].coefficients;
    if (std::inner_product(m.begin(), m.end(), difference.begin(), std::int64_t{0}) % moduli[row] != 0) return false;
  }
  return true;
}

class Folding : public testing::Test {
 protected:
  struct Footprint {
    std::int64_t cells;
    std::int64_t live;
  };

  // The relations may use the sizes N and M.
  void describe(std::string_view values, std::string_view writes, std::string_view reads, std::string_view before) {
    const auto relation = [&](std::string_view text) {
      return isl::map(context.get(), fmt::format("[N, M] -> {{ {} }}", text));
    };
    const isl::set domain(context.get(), fmt::format("[N, M] -> {{ {} }}", values));
    lifetimes = {relation(writes).intersect_domain(domain), relation(reads).intersect_domain(domain), relation(before)};
    problem = {conflict_differences(lifetimes), sizes("N >= 1 and M >= 1"), sizes("N = 64 and M = 100")};
  }

  isl::set sizes(std::string_view condition) {
    return isl::set(context.get(), fmt::format("[N, M] -> {{ : {} }}", condition));
  }

  // Folds, and checks the conflicts and the mapping against brute force at small sizes. Measures the last of them.
  Footprint checked_footprint() {
    const Fold result = fold(problem);
    EXPECT_EQ(result.reason, "");
    Footprint footprint{};
    for (const auto& [n, m] : {std::pair{1, 1}, {1, 3}, {2, 1}, {3, 2}, {4, 6}}) {
      footprint = check(result.mapping.value(), sizes(fmt::format("N = {} and M = {}", n, m)));
    }
    return footprint;
  }

  void expect_optimal(std::int64_t cells) {
    const Footprint footprint = checked_footprint();
    EXPECT_EQ(footprint.cells, cells);
    EXPECT_EQ(footprint.live, cells);
  }

  Footprint check(const ModularMapping& mapping, const isl::set& fixed) {
    SCOPED_TRACE(fixed);
    const ExplicitLifetimes explicit_lifetimes(lifetimes, fixed);
    const IntegerVector moduli = moduli_at(mapping, fixed);
    std::set<IntegerVector> differences;
    for (auto [u, v] : explicit_lifetimes.conflicts()) {
      std::ranges::transform(u, v, u.begin(), std::minus{});
      differences.insert(u);
    }
    for (const IntegerVector& difference : differences) EXPECT_FALSE(share_a_cell(mapping, moduli, difference));
    const std::vector<IntegerVector> analysed = listed_points(problem.conflicts.intersect_params(fixed));
    EXPECT_EQ(std::set(analysed.begin(), analysed.end()), differences);

    const Footprint footprint{std::reduce(moduli.begin(), moduli.end(), std::int64_t{1}, std::multiplies{}),
                              explicit_lifetimes.largest_live_set()};
    EXPECT_GE(footprint.cells, footprint.live);
    return footprint;
  }

  // Events (i, j, access), one after another.
  static constexpr std::string_view in_sequence = "[i, j, a] -> [k, l, b] : i, j, a << k, l, b";
  // The same with j as vector lanes.
  static constexpr std::string_view in_lanes = "[i, j, a] -> [k, l, b] : i < k or (i = k and j = l and a < b)";

  void describe_corner_tile() {
    describe("[i, j] : 0 <= i < N and 0 <= j < N", "[i, j] -> [i, j, 1]",
             "[i, j] -> [i + 1, j, 0] : i + 1 < N; [i, j] -> [i, j + 1, 0] : j + 1 < N;"
             "[i, j] -> [N, 0, 0] : i = N - 1 or j = N - 1",
             in_sequence);
  }

  Context context;
  Lifetimes lifetimes;
  FoldProblem problem;
};

// What checked_footprint measures at.
constexpr std::int64_t measured_n = 4;
constexpr std::int64_t measured_m = 6;

TEST_F(Folding, ATileWithALiveRowAndColumnFoldsAlongItsDiagonal) {
  describe_corner_tile();
  expect_optimal(2 * measured_n - 1);

  const ModularMapping mapping = fold(problem).mapping.value();
  ASSERT_EQ(mapping.size(), 1U);
  EXPECT_EQ(mapping[0].coefficients, (IntegerVector{1, -1}));
  EXPECT_EQ(moduli_at(mapping, sizes("N = 1000 and M = 1")), IntegerVector{1999});
}

TEST_F(Folding, TheProofRefusesAMappingThatIsTooSmall) {
  describe_corner_tile();
  const auto modulus = [&](std::string_view text) {
    return isl::aff(context.get(), fmt::format("[N, M] -> {{ [({})] }}", text));
  };
  EXPECT_TRUE(proves_apart({{{1, -1}, modulus("2N - 1")}}, problem.conflicts));
  EXPECT_FALSE(proves_apart({{{1, -1}, modulus("2N - 2")}}, problem.conflicts));
  EXPECT_FALSE(proves_apart({{{1, 1}, modulus("2N - 1")}}, problem.conflicts));
  EXPECT_TRUE(proves_apart({{{1, 0}, modulus("N")}, {{0, 1}, modulus("N")}}, problem.conflicts));
  EXPECT_FALSE(proves_apart({{{1, 0}, modulus("N - 1")}, {{0, 1}, modulus("N")}}, problem.conflicts));
}

TEST_F(Folding, ASkewedStencilTileSlidesOverOneRow) {
  describe("[t, x] : 0 <= t < N and 0 <= x < M", "[t, x] -> [t, x, 1]",
           "[t, x] -> [t + 1, y, 0] : x <= y <= x + 2 and y < M and t + 1 < N;"
           "[t, x] -> [N, 0, 0] : t = N - 1 or x >= M - 2",
           in_sequence);
  expect_optimal(measured_m + 2 * (measured_n - 1));
}

TEST_F(Folding, ASkewedTileOfPlanesKeepsTwoOfThem) {
  describe("[t, x, y] : 0 <= t < N and t <= x < t + M and t <= y < t + 3", "[t, x, y] -> [t, x, y]",
           "[t, x, y] -> [t + 1, p, q] : x <= p <= x + 2 and y <= q <= y + 2", "[t, x, y] -> [s, p, q] : t < s");
  expect_optimal(2 * measured_m * 3);
}

TEST_F(Folding, ATwoStepBlurKeepsTwoRowsAndACell) {
  // The first step writes (y, x), then the second reads it with the two values above it.
  describe("[y, x] : 0 <= y < N and 0 <= x < M", "[y, x] -> [y, x, 0]", "[y, x] -> [z, x, 1] : y <= z <= y + 2",
           in_sequence);
  expect_optimal(2 * measured_m + 1);
}

TEST_F(Folding, OrderedLanesUpdateAStencilNearlyInPlace) {
  describe("[t, x] : 0 <= t < N and 0 <= x < M", "[t, x] -> [t, x, 1]", "[t, x] -> [t + 1, y, 0] : x - 1 <= y <= x",
           in_sequence);
  expect_optimal(measured_m);
}

TEST_F(Folding, UnorderedLanesNeedASecondRow) {
  describe("[t, x] : 0 <= t < N and 0 <= x < M", "[t, x] -> [t, x, 1]", "[t, x] -> [t + 1, y, 0] : x - 1 <= y <= x",
           in_lanes);
  EXPECT_EQ(checked_footprint().cells, 2 * measured_m);
}

TEST_F(Folding, ALaneMayOverwriteWhatOnlyItReads) {
  describe("[t, x] : 0 <= t < N and 0 <= x < M", "[t, x] -> [t, x, 1]", "[t, x] -> [t + 1, x, 0]", in_lanes);
  expect_optimal(measured_m);
}

TEST_F(Folding, OverlappedPhasesNeedOneBufferEach) {
  // Events are (block, phase): a block is loaded, computed and stored, while its neighbours are in the other phases.
  describe("[b, x] : 0 <= b < N and 0 <= x < M", "[b, x] -> [b, 0]", "[b, x] -> [b, p] : 1 <= p <= 2",
           "[b, p] -> [c, q] : b + p < c + q");
  expect_optimal(3 * measured_m);
}

TEST_F(Folding, AValueThatNobodyReadsStillNeedsACell) {
  describe("[t, x] : 0 <= t < N and 0 <= x < M", "[t, x] -> [t, x, 1]", "[t, x] -> [t, x, 2] : false", in_lanes);
  expect_optimal(measured_m);
}

TEST_F(Folding, ValuesThatNeverMeetShareOneCell) {
  describe("[t, x] : 0 <= t < N and 0 <= x < M", "[t, x] -> [t, x, 0]", "[t, x] -> [t, x, 1]", in_sequence);
  expect_optimal(1);
}

TEST_F(Folding, RandomTilesAreFoldedSafely) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::string reads = seed % 3 == 0 ? "[i, j] -> [N + 2, 0, 0] : i = N - 1 or j = M - 1" : "[i, j] -> [i, j, 2]";
    for (int count = 0; count < 2; ++count) {
      const unsigned down = 1 + random() % 2;
      reads += fmt::format("; [i, j] -> [i + {}, j + {} - 2, 0]", down, random() % 5);
    }
    SCOPED_TRACE(reads);
    describe("[i, j] : 0 <= i < N and 0 <= j < M", "[i, j] -> [i, j, 1]", reads,
             seed % 2 == 0 ? in_sequence : in_lanes);
    const Footprint footprint = checked_footprint();
    EXPECT_LE(footprint.cells, 2 * footprint.live);
  }
}

TEST_F(Folding, DeclinesAnUnboundedLiveSet) {
  describe("[t] : t >= 0", "[t] -> [0]", "[t] -> [1]", "[a] -> [b] : a < b");
  const Fold result = fold(problem);
  EXPECT_FALSE(result.mapping.has_value());
  EXPECT_NE(result.reason.find("bounds"), std::string::npos);
}

TEST_F(Folding, ASpentBudgetGivesAReasonAndOnlyProvedMappings) {
  describe_corner_tile();
  EXPECT_FALSE(fold(problem, 1).mapping.has_value());
  for (unsigned long budget = 1;; budget += 1 + budget / 2) {
    const Fold result = fold(problem, budget);
    EXPECT_TRUE(!result.mapping || proves_apart(*result.mapping, problem.conflicts));
    if (result.reason.empty()) break;
    ASSERT_NE(result.reason.find("budget"), std::string::npos);
  }
}

}  // namespace
}  // namespace cncc::poly
