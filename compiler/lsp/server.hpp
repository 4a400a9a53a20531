// The Language Server Protocol, on the compiler's own front end.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <vector>

namespace cncc::lsp {

// Serves until `exit` or the end of the input. Returns the exit status: 0 if `shutdown` came first.
int serve(std::istream& input, std::ostream& output, const std::vector<std::filesystem::path>& search_paths);

}  // namespace cncc::lsp
