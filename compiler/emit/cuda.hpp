// The two files of a program built with `--gpu`.
#pragma once

#include <string>
#include <string_view>

#include "emit/program.hpp"
#include "passes/device.hpp"

namespace cncc::emit {

// For nvcc: a kernel for each stage that has no obstacle, and nothing for the host.
std::string cuda_kernels(const ir::Graph& graph, const passes::DeviceGraph& device);

// For the C++ compiler: the CPU's program, the coarse steps `on gpu`, and the `image` that nvcc made. It defines
// `NAMESPACE::program` and `NAMESPACE::gpu_code`.
std::string gpu_definitions(const poly::Model& model, const passes::DeviceGraph& device,
                            const std::shared_ptr<const passes::TiledGraph>& plain, std::string_view image,
                            const std::string& namespace_name, const std::vector<NestedPlans>& nested = {});

// The `main` that makes a program of them.
std::string gpu_main(const std::string& namespace_name);

}  // namespace cncc::emit
