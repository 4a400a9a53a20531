// Expressions as JSON: a constant is a number, and anything else `[operator, value, operands...]`.
#pragma once

#include <nlohmann/json.hpp>

#include "model/expression.hpp"

namespace cnc {

void to_json(nlohmann::json& json, const Expr& expr);
void from_json(const nlohmann::json& json, Expr& expr);

}  // namespace cnc
