// Errors and warnings about a graph, and their text.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/sources.hpp"

namespace cncc {

enum class Severity { error, warning };

enum class Code {
#define CNCC_DIAGNOSTIC(code, name, severity) code,
#include "support/diagnostic_codes.def"
#undef CNCC_DIAGNOSTIC
};

struct CodeInfo {
  std::string_view name;
  Severity severity;
};

// Indexed by Code.
inline constexpr std::array code_table = {
#define CNCC_DIAGNOSTIC(code, name, severity) CodeInfo{name, Severity::severity},
#include "support/diagnostic_codes.def"
#undef CNCC_DIAGNOSTIC
};

constexpr const CodeInfo& info(Code code) { return code_table[static_cast<std::size_t>(code)]; }

struct Diagnostic {
  struct Note {
    SourceRange range;
    std::string message;
  };

  Code code = Code::syntax;
  std::optional<SourceRange> range;  // Absent when there is no text to point at.
  std::string message;
  std::string help;
  std::vector<Note> notes;
};

class Diagnostics {
 public:
  void report(Diagnostic diagnostic);
  void report(Code code, SourceRange range, std::string message, std::string help = {});

  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }
  [[nodiscard]] int error_count() const { return error_count_; }
  [[nodiscard]] bool has_errors() const { return error_count_ > 0; }

 private:
  std::vector<Diagnostic> all_;
  int error_count_ = 0;
};

// All of them, in source order and each once, ready for standard error. Empty if there are none.
std::string render(const Diagnostics& diagnostics, const Sources& sources, bool colour = false);

}  // namespace cncc
