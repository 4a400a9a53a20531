// Where cncc's own files and tools are. The build tree is laid out as an installation is, and either can be moved.
#pragma once

#include <string>

#include "driver/files.hpp"
#include "driver/process.hpp"

namespace cncc::driver::installation {

std::string version();

fs::path executable();
fs::path include_folder();
fs::path runtime_archive();
fs::path standard_library();

std::string default_compiler();
std::string mpirun();
std::string pkg_config();

Words graph_options();  // What generated code is compiled with.
Words gcc_options();    // Which other compilers warn of.
Words link_options();   // The libraries that the runtime needs.

}  // namespace cncc::driver::installation
