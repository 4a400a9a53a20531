// The passes over the loop IR. Each takes a right kernel and leaves one that computes the same values.
#pragma once

#include <array>
#include <string_view>

#include "loops/kernel.hpp"

namespace cncc::loops {

// Cuts a row that crosses the rows of memory into strips, and moves the loop over strips outwards. A few rows are then
// in cache at a time, and the recurrences along them overlap.
//
//   for j: for i: f(i, j)    =>    for strip by 8: for j: for i in the strip: f(i, j)
void interleave(Kernel& kernel);

// Turns loops that update one value many times, by a chain of steps or by a reduction, into `Accumulate` nodes.
void block_registers(Kernel& kernel);

// Counts the user's steps: once for each row, unless a test inside the row picks them.
void count_steps(Kernel& kernel);

// Splits each row that has an interior, so that the interior runs with no test of which cell a read takes.
void peel_borders(Kernel& kernel);

// Loads what all steps of an independent row share before that row. The C++ compiler cannot, since for all it knows
// the row's stores may change it.
void hoist_loads(Kernel& kernel);

// Lets the wide views of an independent row note an index that is out of range and go on, since a loop that may throw
// is not vectorised. The row, or just the step at fault, runs again afterwards, and throws then.
void defer_faults(Kernel& kernel);

// Cuts a row with an unbounded view where its variable meets another of the tag, as a row of an elimination meets the
// pivot's column. Bodies branch there, and a view's load behind a test of the row's variable stays scalar.
//
//   for j: f(i, j, k)    =>    if i != k: for j < k: f; for j == k: f; for j > k: f
void split_at_meetings(Kernel& kernel);

// Turns independent rows into `VectorRow` nodes, and gives each reduction along a row a total of its own.
void vectorise(Kernel& kernel);

// Runs the rows of a light reduction over a large operand side by side, as in a product of a matrix and a vector.
void group_rows(Kernel& kernel);

// Gives a row that reads many bytes a second copy for small values, such as the states of an automaton. The C++
// compiler can add those in lanes of one byte, and must widen any others first.
void narrow_bytes(Kernel& kernel);

// Lets each row fetch the cells that the next is the first to touch. The processor's own prefetcher does that only for
// rows that ascend, and only for a few at a time.
void prefetch_rows(Kernel& kernel);

struct Rewrite {
  std::string_view name;  // For --dump-after.
  void (*run)(Kernel&);
};

inline constexpr std::array rewrites{
    Rewrite{"interleave", interleave},   Rewrite{"block", block_registers}, Rewrite{"count", count_steps},
    Rewrite{"peel", peel_borders},       Rewrite{"hoist", hoist_loads},     Rewrite{"defer", defer_faults},
    Rewrite{"split", split_at_meetings}, Rewrite{"vectorise", vectorise},   Rewrite{"group", group_rows},
    Rewrite{"narrow", narrow_bytes},     Rewrite{"prefetch", prefetch_rows}};

// The name of the tree before any rewrite.
inline constexpr std::string_view lowered = "lower";

// Runs the rewrites up to the named one, or all of them, and checks the kernel before and after each.
void optimise(Kernel& kernel, std::string_view last = rewrites.back().name);

}  // namespace cncc::loops
