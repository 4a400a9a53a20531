// cncc's commands. Each is defined in the file of its name, or with its closest kin.
#pragma once

#include <span>
#include <string>

#include "driver/command.hpp"

namespace cncc::driver {

Command check_command();
Command run_command();
Command build_command();
Command verify_command();
Command explain_command();
Command tune_command();
Command calibrate_command();
Command compile_command();
Command graph_command();
Command lsp_command();

// In the order that help lists them.
const std::vector<Command>& all_commands();

// The whole of cncc: takes the words after its name, and returns the exit status.
int run_cncc(std::span<const std::string> words);

}  // namespace cncc::driver
