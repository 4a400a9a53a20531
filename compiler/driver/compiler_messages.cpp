#include "driver/compiler_messages.hpp"

#include <set>
#include <sstream>
#include <utility>

namespace cncc::driver {
namespace {

// `place` is FILE:LINE:COLUMN.
bool is_generated_or_library(std::string_view place) {
  return place.find(".cpp:") != std::string::npos || place.find("/include/cnc/") != std::string::npos ||
         place.find("/include/c++/") != std::string::npos;
}

// Such as "In function ...", which comes before the message that it explains.
bool is_context(std::string_view line) {
  return line.starts_with("In ") || line.find(": In ") != std::string::npos ||
         line.find(": At global scope") != std::string::npos || line.starts_with("    inlined from ") ||
         line.starts_with("                 from ") || line.find(":   required ") != std::string::npos;
}

// A view's assertion fails inside a header, and more errors follow from it. GCC names the call just before.
std::string wrong_index_counts(const std::string& messages) {
  std::string errors;
  std::string call;
  std::set<std::string> seen;
  std::istringstream lines(without_colour(messages));
  for (std::string line; std::getline(lines, line);) {
    if (line.find(": In instantiation of ") != std::string::npos) call.clear();
    if (const std::size_t end = line.find(":   required from "); end != std::string::npos && call.empty()) {
      if (!is_generated_or_library(line.substr(0, end))) call = line.substr(0, end);
    }
    const bool is_wrong_count = line.find("static assertion failed: ") != std::string::npos &&
                                line.find(" takes one index for each ") != std::string::npos;
    if (is_wrong_count && !call.empty() && seen.insert(call).second) {
      errors += call + ": error: wrong number of indices: a view takes one for each of its ranges\n";
    }
  }
  return errors;
}

}  // namespace

std::string messages_for_author(const std::string& messages) {
  if (std::string errors = wrong_index_counts(messages); !errors.empty()) return errors;
  std::string kept;
  std::string context;
  std::set<std::string> seen;
  bool keeps = true;
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    const std::string plain = without_colour(line);
    if (is_context(plain)) {
      context += line + '\n';
      continue;
    }
    const std::size_t warning = plain.find(": warning: ");
    const bool continues = plain.starts_with(' ') || plain.find(": note: ") != std::string::npos;
    if (!continues && warning != std::string::npos) {
      keeps = !is_generated_or_library(plain.substr(0, warning)) && seen.insert(plain).second;
      context.clear();  // It names only generated functions.
    } else if (!continues) {
      keeps = !plain.ends_with(" generated.");  // Clang's count would be wrong.
    }
    if (keeps) kept += context + line + '\n';
    context.clear();
  }
  return kept + context;
}

std::string without_colour(const std::string& messages) {
  std::string plain;
  for (std::size_t at = 0; at < messages.size(); ++at) {
    const std::size_t end =
        messages.compare(at, 2, "\x1b[") == 0 ? messages.find_first_of("mK", at) : std::string::npos;
    if (end == std::string::npos) {
      plain += messages[at];
    } else {
      at = end;
    }
  }
  return plain;
}

}  // namespace cncc::driver
