#include "emit/item_checks.hpp"

namespace cncc::emit {

void write_item_checks(CodeWriter& out, const ir::Item& item, const std::string& type, bool on_device) {
  const auto require = [&](std::string_view condition, std::string_view need) {
    ir::Code check = item.type;
    check.column = 1;
    check.text = fmt::format("static_assert({}, {});", fmt::format(fmt::runtime(condition), type),
                             string_literal(fmt::format("the type of [{}] must {}", item.name, need)));
    out.user_code(check);
  };
  require("std::is_trivially_copyable_v<{}>", "be trivially copyable");
  require("alignof({}) <= 64", "be aligned to at most 64 bytes");
  if (on_device || item.reduction == ir::Reduction::none || item.combiner) return;
  if (item.reduction == ir::Reduction::sum) {
    require("cnc::has_sum<{}>", "have operator+ and a default value for reduce +");
  } else if (item.reduction == ir::Reduction::product) {
    require("cnc::has_product<{}>", "have operator* and be constructible from 1 for reduce *");
  } else {
    require("cnc::has_extremes<{}>", fmt::format("have operator< and std::numeric_limits for reduce {}",
                                                 item.reduction == ir::Reduction::min ? "min" : "max"));
  }
}

}  // namespace cncc::emit
