// Takes the exceptions of wide views out of the rows that may run in vectors.
#include <algorithm>

#include "ir/expressions.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {

void defer_faults(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) -> Nodes {
    Call* const call = call_in_lanes(node);
    if (call == nullptr || std::ranges::none_of(call->reads, [](const Read& read) { return read.cells.empty(); }))
      return {std::move(node)};

    Loop& row = *node.as<Loop>();
    Retry retry{.faulty = kernel.add_variable("faulty")};
    if (kernel.in_place) {  // The steps that went well cannot run again.
      retry.variable = row.range.variable;
      retry.again = row.body;
      call->position = ir::variable(row.range.variable);
    } else {
      retry.again = {{Loop{.range = row.range, .stride = row.stride, .body = row.body}}};
    }
    call->faulty = retry.faulty;
    retry.attempt.push_back(std::move(node));
    return {{std::move(retry)}};
  });
}

}  // namespace cncc::loops
