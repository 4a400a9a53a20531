// Cuts the tiles of a stage again, for a GPU: see cnc/gpu.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cnc/gpu_program.hpp"
#include "passes/device_sums.hpp"

namespace cncc::passes {

using cnc::Expr;

struct DeviceStatement {
  Expr condition;  // Whether a point is an instance.
  loops::Call call;
};

struct DeviceKernel {
  std::string obstacle;  // If not empty, why the stage's steps stay on the CPU.
  std::vector<int> steps;
  std::vector<int> reduced;  // The graph's items of which it has partial values.
  cnc::gpu::Sweep sweep;     // Without the sizes of elements, which only C++ knows.
  std::vector<cnc::gpu::Plane<int>> lags;
  std::vector<DeviceStatement> statements;  // They store their terms in further buffers, after the stage's own.
  DeviceSums sums;

  // A convex set of points, and the same statements with what is known there. Any such set gives the same results.
  Expr core = {Expr::Op::any};
  std::vector<std::optional<DeviceStatement>> core_statements;
};

struct DeviceGraph {
  std::shared_ptr<const TiledGraph> tiled;
  std::vector<DeviceKernel> kernels;  // For each stage.
  cnc::gpu::Copies copies;
};

// As `tile`, with a kernel for each stage that can have one. Throws ScheduleError.
DeviceGraph tile_for_device(const poly::Model& model, const Schedule& schedule);

}  // namespace cncc::passes
