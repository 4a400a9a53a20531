#include "model/expression_json.hpp"

namespace cnc {

NLOHMANN_JSON_SERIALIZE_ENUM(Expr::Op, {{Expr::Op::constant, "constant"},
                                        {Expr::Op::size, "size"},
                                        {Expr::Op::variable, "variable"},
                                        {Expr::Op::add, "+"},
                                        {Expr::Op::subtract, "-"},
                                        {Expr::Op::min, "min"},
                                        {Expr::Op::max, "max"},
                                        {Expr::Op::scale, "*"},
                                        {Expr::Op::floor_div, "/"},
                                        {Expr::Op::floor_mod, "%"},
                                        {Expr::Op::less_equal, "<="},
                                        {Expr::Op::equal, "=="},
                                        {Expr::Op::all, "all"},
                                        {Expr::Op::any, "any"},
                                        {Expr::Op::negation, "not"}})

void to_json(nlohmann::json& json, const Expr& expr) {
  if (expr.op == Expr::Op::constant) {
    json = expr.value;
    return;
  }
  json = nlohmann::json::array({expr.op, expr.value});
  for (const Expr& operand : expr.operands) json.push_back(operand);
}

void from_json(const nlohmann::json& json, Expr& expr) {
  if (json.is_number()) {
    expr = Expr::constant(json.get<Index>());
    return;
  }
  expr = {json.at(0).get<Expr::Op>(), json.at(1).get<Index>(), {}};
  for (std::size_t i = 2; i < json.size(); ++i) expr.operands.push_back(json[i].get<Expr>());
}

}  // namespace cnc
