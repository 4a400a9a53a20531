// Builds with `--gpu`: nvcc compiles the kernels alone, and the C++ compiler takes them in as bytes.
#pragma once

#include "driver/build.hpp"
#include "driver/process.hpp"
#include "passes/device.hpp"

namespace cncc::driver {

// From NVCC or else PATH, with the options in NVCCFLAGS. Failures are cnc::RunErrors.
class Nvcc {
 public:
  explicit Nvcc(const BuildRequest& request);

  // All that decides what it makes of a graph.
  [[nodiscard]] std::string identity() const;

  // What the C++ compiler needs to find this toolkit.
  [[nodiscard]] Words host_options(const ir::Graph& graph) const;

  // The kernels. A stage that nvcc refuses gets its message as an obstacle, and stays on the CPU.
  [[nodiscard]] std::string image(CheckedGraph& checked, passes::DeviceGraph& device) const;

 private:
  // On success, the output is the image.
  [[nodiscard]] ProcessResult compile(CheckedGraph& checked, const passes::DeviceGraph& device) const;

  std::vector<fs::path> include_folders_;
  Words command_;
};

}  // namespace cncc::driver
