// Finds the places in a document that the C++ compiler's messages are about.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostics.hpp"

namespace cncc::lsp {

struct CppMessage {
  SourceRange range;  // In the document itself.
  Severity severity = Severity::error;
  std::string text;
};

// `printed` is the output of `cncc check --bodies`. An error in a used graph is put on its `use`, and one in a header
// on the line that led there.
std::vector<CppMessage> cpp_messages(const Sources& sources, const std::string& printed);

}  // namespace cncc::lsp
