// Help and the man page, both written from the table of commands.
#pragma once

#include <string>
#include <vector>

#include "driver/command.hpp"

namespace cncc::driver {

// The command's options, and --help.
std::vector<cnc::Option> accepted_options(const Command& command);

std::string overview(const std::vector<Command>& commands);
std::string command_help(const Command& command);
std::string man_page(const std::vector<Command>& commands);

}  // namespace cncc::driver
