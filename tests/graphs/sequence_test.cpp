// Dynamic programs, against tables filled by plain loops.
#include <gtest/gtest.h>

#include <cmath>
#include <string_view>

#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

using Letters = Array<std::uint8_t>;

Letters letters(Index count, unsigned seed) { return noise<std::uint8_t>({count}, seed, 4); }

Letters bytes_of(std::string_view text) {
  Letters bytes({std::ssize(text)});
  std::ranges::copy(text, bytes.cells.begin());
  return bytes;
}

int edit_distance(const Letters& a, const Letters& b) {
  std::vector<int> row(b.cells.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const std::uint8_t letter : a.cells) {
    const std::vector<int> above = row;
    ++row[0];
    for (Index j = 1; j < std::ssize(row); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (letter == b(j - 1) ? 0 : 1)});
    }
  }
  return row.back();
}

TEST(Sequence, EditDistance) {
  BuiltGraph graph("stdlib/sequence/edit.cnc");
  for (const Index n : {70, 1, 0}) {
    const Letters a = letters(n, 1);
    const Letters b = letters(53, 2);
    graph.expect({{}, {{"a", a}, {"b", b}}, {{"distance", scalar(edit_distance(a, b))}}});
  }
  graph.expect({{}, {{"a", bytes_of("kitten")}, {"b", bytes_of("sitting")}}, {{"distance", scalar(3)}}});
}

// Tries every length of gap, where the graph carries the best one along. Two gaps in one string never touch.
int local_alignment_score(const Letters& a, const Letters& b, int open, int extend) {
  Array<int> paired({a.shape[0] + 1, b.shape[0] + 1});
  Array<int> across = paired;
  Array<int> down = paired;
  for (Index i = 1; i <= a.shape[0]; ++i) {
    for (Index j = 1; j <= b.shape[0]; ++j) {
      const int before = std::max({paired(i - 1, j - 1), across(i - 1, j - 1), down(i - 1, j - 1)});
      paired(i, j) = std::max(0, before + (a(i - 1) == b(j - 1) ? 5 : -3));
      for (int gap = 1, cost = open; gap <= std::max(i, j); ++gap, cost += extend) {
        across(i, j) = std::max(across(i, j), std::max(paired.or_zero(i, j - gap), down.or_zero(i, j - gap)) - cost);
        down(i, j) = std::max(down(i, j), std::max(paired.or_zero(i - gap, j), across.or_zero(i - gap, j)) - cost);
      }
    }
  }
  return std::ranges::max(paired.cells);
}

TEST(Sequence, SmithWaterman) {
  BuiltGraph graph("stdlib/sequence/smith_waterman.cnc");
  const Letters b = letters(45, 2);
  for (const auto [n, open, extend] : {std::array{60, 4, 1}, {0, 4, 1}, {60, 1, 5}, {60, 0, 0}, {60, 0, 9}}) {
    const Letters a = letters(n, 1);
    graph.expect({{"match=5", argument("open", open), argument("extend", extend)},
                  {{"a", a}, {"b", b}},
                  {{"score", scalar(local_alignment_score(a, b, open, extend))}}});
  }
  const std::vector<NamedArray> inputs{{"a", bytes_of("AACC")}, {"b", bytes_of("AAGGCC")}};
  graph.expect({{"open=2147483647", "extend=2147483647", "mismatch=-2147483648"}, inputs, {{"score", scalar(4)}}});
  EXPECT_THAT(graph.failure({{"open=-5"}, inputs}), testing::HasSubstr("may not be negative"));
  EXPECT_THAT(graph.failure({{"match=2000000000"}, inputs}), testing::HasSubstr("may not fit"));
}

TEST(Sequence, DynamicTimeWarping) {
  BuiltGraph graph("stdlib/sequence/dtw.cnc");
  for (const Index n : {60, 1}) {
    const Reals a = noise({n}, 1);
    const Reals b = noise({45}, 2);
    Reals cost({n + 1, 46}, HUGE_VAL);
    cost(0, 0) = 0;
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < 45; ++j) {
        cost(i + 1, j + 1) = std::abs(a(i) - b(j)) + std::min({cost(i, j), cost(i + 1, j), cost(i, j + 1)});
      }
    }
    graph.expect({{}, {{"a", a}, {"b", b}}, {{"distance", scalar(cost(n, 45))}}});
  }
  for (const Index at : {0, 2, 4}) {
    Reals holed = noise({5}, 1);
    holed(at) = NAN;
    graph.expect({{}, {{"a", holed}, {"b", noise({3}, 2)}}, {{"distance", scalar<double>(NAN)}}});
    graph.expect({{}, {{"a", noise({3}, 2)}, {"b", holed}}, {{"distance", scalar<double>(NAN)}}});
  }
}

std::vector<NamedArray> alignment_of(int identical, int changed, int gaps) {
  const int columns = identical + changed + gaps;
  return {{"score", scalar(identical - changed - 2 * gaps)},
          {"columns", scalar(columns)},
          {"identity", scalar(static_cast<double>(identical) / columns)}};
}

TEST(Examples, FastaAlignsOnlyTheLetters) {
  BuiltGraph graph("examples/fasta.cnc");
  const Letters a = bytes_of(">one GATTACA\r\nGATTAC\r\nAGGCTT\r\n");
  graph.expect({{}, {{"a", a}, {"b", bytes_of(">two\ngatcac\n>more\nagctt")}}, alignment_of(10, 1, 1)});
  graph.expect({{}, {{"a", a}, {"b", bytes_of(";a cat\nGATTAC\n; a tag\nAGGCTT")}}, alignment_of(12, 0, 0)});
  for (const char* other : {"\x1f\x8b\x08GATTACA", "@read\nGATTACA\n+\nACCCAAC"}) {
    EXPECT_THAT(graph.failure({{}, {{"a", a}, {"b", bytes_of(other)}}}), testing::HasSubstr("not FASTA"));
  }
  graph.expect({{}, {{"a", a}, {"b", bytes_of("")}}, alignment_of(0, 0, 12)});
  graph.expect(
      {{"--in", "a=" CNCC_SOURCE_DIR "/examples/first.fasta", "--in", "b=" CNCC_SOURCE_DIR "/examples/second.fasta"},
       {},
       alignment_of(582, 12, 6)});
}

TEST(Textbook, LongestCommonSubsequence) {
  BuiltGraph graph("tests/graphs/cnc/lcs.cnc");
  for (const Index n : {47, 0}) {
    const Letters a = letters(n, 1);
    const Letters b = letters(35, 2);
    Array<std::int16_t> length({n + 1, 36});
    for (Index i = n - 1; i >= 0; --i) {
      for (Index j = 34; j >= 0; --j) {
        length(i, j) = a(i) == b(j) ? length(i + 1, j + 1) + 1 : std::max(length(i + 1, j), length(i, j + 1));
      }
    }
    graph.expect({{}, {{"a", a}, {"b", b}}, {{"length", length}}});
  }
}

TEST(Textbook, Knapsack) {
  BuiltGraph graph("tests/graphs/cnc/knapsack.cnc");
  for (const Index n : {14, 0}) {
    const auto weight = noise<int>({n}, 1, 12);
    const auto value = noise<int>({n}, 2, 100);
    Array<int> best({51});
    for (Index i = 0; i < n; ++i) {
      for (Index c = 50; c >= weight(i); --c) best(c) = std::max(best(c), best(c - weight(i)) + value(i));
    }
    graph.expect({{"CAPACITY=50", "HEAVIEST=11"}, {{"weight", weight}, {"value", value}}, {{"best", best}}});
  }
}

TEST(Textbook, MatrixChain) {
  BuiltGraph graph("tests/graphs/cnc/matrix_chain.cnc");
  for (const Index n : {19, 1}) {
    auto side = noise<Index>({n + 1}, 1, 40);
    for (Index& length : side.cells) length += 2;
    Array<Index> cost({n, n});
    for (Index span = 1; span < n; ++span) {
      for (Index i = 0, j = span; j < n; ++i, ++j) {
        cost(i, j) = INT64_MAX;
        for (Index k = i; k < j; ++k) {
          cost(i, j) = std::min(cost(i, j), cost(i, k) + cost(k + 1, j) + side(i) * side(k + 1) * side(j + 1));
        }
      }
    }
    graph.expect({{}, {{"side", side}}, {{"cheapest", scalar(cost(0, n - 1))}}});
  }
}

TEST(Textbook, Pascal) {
  BuiltGraph graph("tests/graphs/cnc/pascal.cnc");
  for (const Index rows : {50, 1, 0}) {
    Array<std::uint64_t> choose({rows, rows});
    for (Index n = 0; n < rows; ++n) {
      for (Index k = 0; k <= n; ++k) choose(n, k) = k == 0 ? 1 : choose(n, k - 1) * (n - k + 1) / k;
    }
    graph.expect({{argument("N", rows)}, {}, {{"choose", choose}}});
  }
}

TEST(Textbook, PrefixSums) {
  BuiltGraph graph("tests/graphs/cnc/prefix_sums.cnc");
  for (const Index n : {103, 4, 0}) {
    const auto x = noise<Index>({n}, 1, 1000);
    auto sums = x;
    std::partial_sum(x.cells.begin(), x.cells.end(), sums.cells.begin());
    graph.expect({{}, {{"x", x}}, {{"sums", sums}}});
  }
}

// By the definition: every alignment ends in a pair or in a whole gap. Ties are unlikely with such large scores.
std::pair<std::int64_t, Array<std::int64_t>> best_alignment(const Letters& a, const Letters& b,
                                                            const Array<int>& scores, int open, int extend) {
  const Index n = a.shape[0];
  const Index m = b.shape[0];
  Array<std::int64_t> best({n + 1, m + 1}, INT64_MIN);
  Array<std::pair<Index, Index>> before({n + 1, m + 1});
  best(0, 0) = 0;
  for (Index i = 0; i <= n; ++i) {
    for (Index j = 0; j <= m; ++j) {
      const auto offer = [&](Index from_i, Index from_j, std::int64_t gain) {
        if (best(from_i, from_j) + gain <= best(i, j)) return;
        best(i, j) = best(from_i, from_j) + gain;
        before(i, j) = {from_i, from_j};
      };
      if (i > 0 && j > 0) offer(i - 1, j - 1, scores(a(i - 1), b(j - 1)));
      for (Index gap = 1; gap <= j; ++gap) offer(i, j - gap, -open - (gap - 1) * extend);
      for (Index gap = 1; gap <= i; ++gap) offer(i - gap, j, -open - (gap - 1) * extend);
    }
  }
  Array<std::int64_t> partner({n}, -1);
  for (Index i = n, j = m; i > 0; std::tie(i, j) = before(i, j)) {
    if (before(i, j) == std::pair(i - 1, j - 1)) partner(i - 1) = j - 1;
  }
  return {best(n, m), partner};
}

TEST(Sequence, GlobalAlignmentAndItsWay) {
  BuiltGraph graph("stdlib/sequence/needleman_wunsch.cnc");
  Array<int> scores = noise<int>({200, 200}, 3, 40960);
  for (int& score : scores.cells) score -= 25000;
  for (const auto& [n, m] : {std::pair<Index, Index>{37, 52}, {45, 20}, {3, 0}, {0, 2}}) {
    const Letters a = noise<std::uint8_t>({n}, 1, 200);
    const Letters b = noise<std::uint8_t>({m}, 2, 200);
    const auto [score, partner] = best_alignment(a, b, scores, 9001, 1013);
    graph.expect({{"open=9001", "extend=1013"},
                  {{"a", a}, {"b", b}, {"substitution", scores}},
                  {{"score", scalar(score)}, {"partner", partner}}});
  }
}

}  // namespace
}  // namespace cnc::graphs
