#include "driver/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "driver/process.hpp"

namespace cncc::driver {

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) == 1 && environment_variable("TERM") != "dumb"; }

bool use_colour() { return errors_go_to_terminal() && environment_variable("NO_COLOR").empty(); }

void print_error(std::string_view message) {
  const std::string line = fmt::format("cncc: {} {}\n", use_colour() ? "\033[1;31merror:\033[0m" : "error:", message);
  std::fputs(line.c_str(), stderr);
}

}  // namespace cncc::driver
