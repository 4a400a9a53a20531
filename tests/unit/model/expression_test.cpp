#include <gtest/gtest.h>

#include <limits>

#include "model/expression_json.hpp"

namespace cnc {
namespace {

const Expr first_size{Expr::Op::size, 0, {}};

TEST(Expression, DivisionRoundsDown) {
  const std::vector<Index> sizes{-7};
  EXPECT_EQ(evaluate({Expr::Op::floor_div, 2, {first_size}}, sizes), -4);
  EXPECT_EQ(evaluate({Expr::Op::floor_mod, 2, {first_size}}, sizes), 1);
}

TEST(Expression, OverflowThrows) {
  const std::vector<Index> sizes{std::numeric_limits<Index>::max()};
  EXPECT_THROW(evaluate({Expr::Op::add, 0, {first_size, Expr::constant(1)}}, sizes), std::overflow_error);
  EXPECT_THROW(evaluate({Expr::Op::scale, 2, {first_size}}, sizes), std::overflow_error);
}

TEST(Expression, SurvivesJson) {
  const Expr expr{Expr::Op::any, 0, {Expr::always(), {Expr::Op::less_equal, 0, {first_size, Expr::constant(-3)}}}};
  EXPECT_EQ(nlohmann::json::parse(nlohmann::json(expr).dump()).get<Expr>(), expr);
}

}  // namespace
}  // namespace cnc
