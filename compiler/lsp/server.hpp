// The Language Server Protocol, on the compiler's own front end.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <stop_token>
#include <string>
#include <vector>

namespace cncc::lsp {

// Returns what `cncc check --bodies` prints for a file. It runs on a thread of its own, and returns soon after a stop.
using BodyChecker = std::function<std::string(const std::filesystem::path&, const std::stop_token&)>;

// Serves until `exit` or the end of the input. Returns the exit status: 0 if `shutdown` came first.
int serve(std::istream& input, std::ostream& output, const std::vector<std::filesystem::path>& search_paths,
          const BodyChecker& check_bodies);

}  // namespace cncc::lsp
