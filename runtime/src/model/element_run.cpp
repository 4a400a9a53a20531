#include "model/element_run.hpp"

#include <algorithm>

namespace cnc {

void merge_runs(std::vector<ElementRun>& runs) {
  std::ranges::sort(runs, {}, &ElementRun::first);
  std::size_t merged = 0;
  for (const ElementRun run : runs) {
    ElementRun* last = merged > 0 ? &runs[merged - 1] : nullptr;
    if (last != nullptr && run.first <= last->first + last->count) {
      last->count = std::max(last->count, run.first + run.count - last->first);
    } else {
      runs[merged++] = run;
    }
  }
  runs.resize(merged);
}

}  // namespace cnc
