// The passes after the front end, in order, with their faults reported as diagnostics.
#pragma once

#include <string>
#include <string_view>

#include "driver/command.hpp"
#include "driver/nvcc.hpp"

namespace cncc::driver {

inline constexpr cnc::Option dump_option{
    "--dump-after", "PASS", "Print the result of a pass, such as schedule, tiles, vectorise or cpp, and stop"};

// The text of the graph after the named pass. All of these throw GraphError.
std::string dump_after(const GraphSource& source, const std::string& pass);

// The last of the proofs: a schedule shows that no step depends on itself.
void check_schedule(CheckedGraph& checked);

// C++ with no `main`, which defines `NAMESPACE::program`.
std::string tiled_definitions(CheckedGraph& checked, const std::string& namespace_name);

// The same with the graph's GPU kernels, as `NAMESPACE::gpu_code`.
std::string gpu_definitions(CheckedGraph& checked, const Nvcc& nvcc, const std::string& namespace_name);

// Builds the tiled program, or finds it in the cache, and prints any warnings about the graph.
fs::path build_tiled(const BuildRequest& request);

}  // namespace cncc::driver
