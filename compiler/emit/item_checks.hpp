// What an item's type must offer, which only the C++ compiler can know.
#pragma once

#include "emit/code_writer.hpp"

namespace cncc::emit {

// Assertions about `type`, each of which fails on the item's own line. Reductions run only on the host.
void write_item_checks(CodeWriter& out, const ir::Item& item, const std::string& type, bool on_device);

}  // namespace cncc::emit
