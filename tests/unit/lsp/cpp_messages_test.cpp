#include "lsp/cpp_messages.hpp"

#include <gmock/gmock.h>

namespace cncc::lsp {
namespace {

// Each message as the text that it underlines, and its own.
std::vector<std::string> underlined(const std::string& printed) {
  Sources sources;
  sources.add("/a b/top.cnc", "use inner;\n{ y = call(oops); }\n");
  sources.add("/a b/inner.cnc", "{ y = lost; }\n", SourceRange{0, 4, 9});
  std::vector<std::string> shown;
  for (const CppMessage& message : cpp_messages(sources, printed)) {
    shown.push_back(std::string(sources.text(message.range)) + (message.severity == Severity::error ? " ! " : " ? ") +
                    message.text);
  }
  return shown;
}

TEST(CppMessages, UnderlineTheirTokenOnce) {
  EXPECT_THAT(underlined("/a b/top.cnc:1:5: warning: nothing reads it [unused-item]\n"
                         "/a b/top.cnc: In function 'f':\n"
                         "/a b/top.cnc:2:12: error: 'oops' is unknown\n"
                         "    2 | { y = call(oops); } // x: error: y\n"
                         "/a b/top.cnc:2:12: error: 'oops' is unknown\n"
                         "/a b/top.cnc:2:3: warning: odd [-Wodd]\n"
                         "cncc: error: c++ found errors in the C++ of /a b/top.cnc\n"),
              testing::ElementsAre("oops ! 'oops' is unknown", "y ? odd [-Wodd]"));
}

TEST(CppMessages, ThoseOfOtherFilesAreShownWhereTheDocumentLedThere) {
  EXPECT_THAT(underlined("/a b/inner.cnc:1:7: error: 'lost' is unknown\n/a b/inner.cnc:1:3: warning: odd\n"),
              testing::ElementsAre("inner ! /a b/inner.cnc:1:7: 'lost' is unknown"));
  EXPECT_THAT(underlined("/a b/top.cnc:2:7:   required from here\nmine.hpp:9:1: error: no\n"),
              testing::ElementsAre("call ! mine.hpp:9:1: no"));
  EXPECT_THAT(underlined("mine.hpp:9:1: error: no\n/a b/top.cnc:2:7: note: in instantiation requested here\n"),
              testing::ElementsAre("call ! mine.hpp:9:1: no"));
}

TEST(CppMessages, ACompilerThatCannotStartIsReported) {
  EXPECT_THAT(underlined("cncc: error: cannot start 'c++'\n"), testing::ElementsAre(" ! cncc: cannot start 'c++'"));
}

}  // namespace
}  // namespace cncc::lsp
