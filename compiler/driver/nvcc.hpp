// Builds with `--gpu`: nvcc compiles the kernels alone, and the C++ compiler takes them in as bytes.
#pragma once

#include "driver/build.hpp"
#include "driver/process.hpp"
#include "passes/device.hpp"

namespace cncc::driver {

// From NVCC or else PATH, with the options in NVCCFLAGS and the host compiler of CXX. Failures are cnc::RunErrors.
class Nvcc {
 public:
  explicit Nvcc(const BuildRequest& request);

  // All that decides what it makes of a graph.
  [[nodiscard]] std::string identity() const;

  // What the C++ compiler needs to find this toolkit.
  [[nodiscard]] Words host_options(const ir::Graph& graph) const;

  // The kernels. A stage that nvcc refuses, or from which it would drop a call, gets an obstacle and stays on the CPU.
  [[nodiscard]] std::string image(CheckedGraph& checked, passes::DeviceGraph& device) const;

 private:
  // Gives each stage that nvcc refuses its obstacle. Returns what `options` make of the others.
  [[nodiscard]] std::string compile_what_it_can(CheckedGraph& checked, passes::DeviceGraph& device,
                                                const Words& options) const;

  // On success, the output is the file that `options` ask for.
  [[nodiscard]] ProcessResult compile(CheckedGraph& checked, const passes::DeviceGraph& device,
                                      const Words& options) const;

  // The option that names the host compiler, through a link in `folder`.
  [[nodiscard]] Words host_compiler_option(const fs::path& folder) const;

  std::vector<fs::path> include_folders_;
  fs::path host_compiler_;  // Empty if the user has told nvcc which to use.
  Words command_;
  Words architectures_;
};

}  // namespace cncc::driver
