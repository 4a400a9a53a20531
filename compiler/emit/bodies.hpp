// The part of a generated file that holds the user's C++: `cpp` blocks, types, fallbacks and bodies.
#pragma once

#include <set>
#include <string>

#include "emit/code_writer.hpp"

namespace cncc::emit {

// The start of a file: the includes, the `cpp` blocks and the settings of warnings.
void write_opening(CodeWriter& out, const ir::Graph& graph);

// Calls `write` for a nested graph, in its own namespace. The macros of the `cpp` blocks end with its bodies, and then
// return for those of its user.
void write_in_namespace(CodeWriter& out, const ir::Graph& user, const std::string& name, ir::Graph nested,
                        const std::function<void(const ir::Graph&)>& write);

// Those of the `cpp` blocks. They must end with the user's C++, or they would rewrite generated names.
std::vector<std::string> defined_macros(const ir::Graph& graph);

// Defines the struct cnc_Parameters, made from cnc::Arguments, and all that is named below.
// With `device_steps`, the only functions are those of these steps, and they are for a GPU.
void write_bodies(CodeWriter& out, const ir::Graph& graph, const std::set<int>* device_steps = nullptr);

std::string item_type(const ir::Graph& graph, int item);
std::string value_type(int parameter);

// Takes the parameters, the tag, the reads and the writes.
std::string body_function(const ir::Graph& graph, int step);

// Takes the parameters and the tag.
std::string fallback_function(const ir::Graph& graph, int step, int read);

// Takes the parameters, the bounds and the blocks.
std::string coarse_function(const ir::Graph& graph, int coarse);

// Takes the parameters and the bounds.
std::string coarse_fallback_function(const ir::Graph& graph, int coarse, int block);

// Takes the parameters.
std::string output_fallback_function(int output);

// The sizes as members of a cnc_Parameters.
std::vector<std::string> size_members(const ir::Graph& graph, std::string_view parameters);

int count_ranges(const ir::Reference& reference);

}  // namespace cncc::emit
