#include <iostream>

#include "driver/commands.hpp"
#include "lsp/server.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

int serve_editor(const cnc::CommandLine& line) {
  if (!line.operands.empty()) throw cnc::UsageError("lsp takes no file; the editor sends it those that are open");
  const std::vector<std::string> folders = line.all("-I");
  const GraphSource source{{}, {folders.begin(), folders.end()}};
  std::cin.tie(nullptr);  // Reading must not touch the stream to which another thread writes.
  return lsp::serve(std::cin, std::cout, source.search_paths());
}

}  // namespace

Command lsp_command() {
  return {"lsp",
          "[options]",
          "Serve an editor with errors, hover, completion and renaming",
          "Speaks the Language Server Protocol on standard input and output. The editor plugins start it.",
          {include_option,
           {"--stdio", "", "Use standard input and output, as is always done; many editors pass this"},
           {"--clientProcessId", "PID", "Ignored, since the server ends when the editor closes its input"}},
          {"cncc lsp", "cncc lsp -I graphs"},
          serve_editor};
}

}  // namespace cncc::driver
