// The plan of one window of a run. Its kernels are those of the whole run, so pausing costs nothing at build time.
//
// Each stage keeps only the points of the window. Values that flow in from before it become further inputs, and those
// that flow on become further outputs. The caller's arrays keep only the cells that the window touches.
#pragma once

#include "cuts/window.hpp"
#include "model/signature.hpp"

namespace cnc {

struct WindowPlan {
  Plan plan;
  Signature signature;       // The further arrays come last. `item_name` is the name under which their cells are kept.
  bool suits_phases = true;  // The slices of its folded arrays are used in the order of the whole run.
};

WindowPlan plan_window(const Cuts& cuts, const Signature& signature, const Window& window, const History& history);

}  // namespace cnc
