#include "cli/sizes.hpp"

#include "model/errors.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

using cncc::test::fails_with;
using testing::ElementsAre;

Expr size_n() { return {Expr::Op::size, 0, {}}; }
Expr size_m() { return {Expr::Op::size, 1, {}}; }
Expr combined(Expr::Op op, const Expr& a, const Expr& b) { return {op, 0, {a, b}}; }
Expr half_of_n() { return {Expr::Op::floor_div, 2, {size_n()}}; }

// A graph with the sizes N and M = 7, and one input with these extents.
struct SizedGraph {
  std::vector<Expr> extents;
  std::vector<Signature::Requirement> requirements;

  std::vector<Index> operator()(const std::vector<Index>& shape, const PartialSizes& given = PartialSizes(2)) const {
    Signature signature{"g", {{"N", {}}, {"M", 7}}, {}, requirements, {{"a"}}};
    for (const Expr& extent : extents) signature.inputs[0].keys.push_back({Expr::constant(1), extent});
    return settle_sizes(signature, given, {{0, "a.npy", shape}});
  }
};

TEST(Sizes, ShapesOverrideDefaults) {
  EXPECT_THAT((SizedGraph{{size_n(), size_m()}}({3, 0})), ElementsAre(3, 0));
  EXPECT_THAT(SizedGraph{{size_n()}}({3}), ElementsAre(3, 7));
}

TEST(Sizes, SolvesAxesTogether) {
  const SizedGraph graph{
      {combined(Expr::Op::add, size_n(), size_m()), combined(Expr::Op::subtract, size_n(), size_m())}};
  EXPECT_THAT(graph({1000, 200}), ElementsAre(600, 400));
  EXPECT_THAT([&] { graph({1000, 201}); }, fails_with<RunError>("axis 1 must be N - M"));
}

TEST(Sizes, ADefaultSettlesWhatShapesLeaveOpen) {
  EXPECT_THAT(SizedGraph{{combined(Expr::Op::add, size_n(), size_m())}}({10}), ElementsAre(3, 7));
}

TEST(Sizes, AnAmbiguousSizeMustBeGivenOrRequired) {
  SizedGraph graph{{half_of_n()}};
  EXPECT_THAT([&] { graph({5}); }, fails_with<UsageError>("do not fix the size N"));
  EXPECT_THAT(graph({5}, {11, {}}), ElementsAre(11, 7));
  graph.requirements = {
      {combined(Expr::Op::equal, {Expr::Op::floor_mod, 2, {size_n()}}, Expr::constant(0)), "N % 2 == 0"}};
  EXPECT_THAT(graph({5}), ElementsAre(10, 7));
  EXPECT_THAT([&] { graph({5}, {11, {}}); }, fails_with<RunError>("requires N % 2 == 0, but N = 11 (as given)"));
}

TEST(Sizes, SaysWhereADisagreeingSizeCameFrom) {
  const SizedGraph square{{size_n(), size_n()}};
  EXPECT_THAT([&] { square({3, 4}); }, fails_with<RunError>("N = 3 (from the shape of a)"));
  EXPECT_THAT([&] { square({3, 3}, {5, {}}); }, fails_with<RunError>("N = 5 (as given)"));
}

}  // namespace
}  // namespace cnc
