#include <fmt/core.h>

#include <iostream>

#include "driver/commands.hpp"
#include "driver/installation.hpp"
#include "lsp/server.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

// In a process of its own, which an edit can end at any point.
std::string checked_bodies(const GraphSource& source, const fs::path& file, const std::stop_token& stop) {
  Words command{installation::executable(), "check", "--bodies"};
  for (const fs::path& folder : source.include_folders) command.push_back("-I" + folder.string());
  append(command, {"--", file});
  try {
    return run_until_stopped(command, stop).errors;
  } catch (const cnc::RunError& error) {
    return fmt::format("cncc: error: {}", error.what());
  }
}

int serve_editor(const cnc::CommandLine& line) {
  if (!line.operands.empty()) throw cnc::UsageError("lsp takes no file; the editor sends it those that are open");
  const std::vector<std::string> folders = line.all("-I");
  const GraphSource source{{}, {folders.begin(), folders.end()}};
  std::cin.tie(nullptr);  // Reading must not touch the stream to which another thread writes.
  return lsp::serve(std::cin, std::cout, source.search_paths(), std::bind_front(checked_bodies, source));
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
