// Messages that no working editor sends. tests/editors has a real client.
#include "lsp/server.hpp"

#include <gmock/gmock.h>

#include <condition_variable>
#include <future>
#include <sstream>

namespace cncc::lsp {
namespace {

using testing::HasSubstr;

const std::string initialize = R"({"id": 0, "method": "initialize"})";

std::string framed(const std::vector<std::string>& messages) {
  std::ostringstream text;
  for (const std::string& message : messages) text << "Content-Length: " << message.size() << "\r\n\r\n" << message;
  return text.str();
}

std::pair<int, std::string> served(const std::vector<std::string>& messages, const std::string& tail = "") {
  std::istringstream input(framed(messages) + tail);
  std::ostringstream output;
  const int status = serve(input, output, {}, [](const auto&, const auto&) { return ""; });
  return {status, output.str()};
}

TEST(Server, AnswersFaultyMessagesAndGoesOn) {
  const auto [status, output] = served({
      initialize,
      "{",
      R"({"id": 1, "method": "textDocument/unheardOf"})",
      R"({"id": 2, "method": "textDocument/hover", "params": 7})",
      R"({"id": "3", "method": "textDocument/hover", "params": {"textDocument": {"uri": "file:///closed.cnc"}}})",
      R"({"method": "textDocument/didOpen"})",
      R"({"id": 4, "method": "shutdown"})",
      R"({"method": "exit"})",
  });
  EXPECT_EQ(status, 0);
  for (const char* part : {"-32700", "-32601", "-32602", R"({"id":"3","jsonrpc":"2.0","result":null})", "logMessage"}) {
    EXPECT_THAT(output, HasSubstr(part));
  }
}

TEST(Server, TakesTextThatIsNotUtf8) {
  const std::string file = R"("params": {"textDocument": {"uri": "untitled:1", "version": 1, "text": ")";
  const auto [status, output] =
      served({initialize, R"({"method": "textDocument/didOpen", )" + file + "// \xE9t\xE9\"}}}",
              R"({"id": 1, "method": "textDocument/documentSymbol", )" + file + "\"}}}"});
  EXPECT_THAT(output, HasSubstr(R"({"id":1,"jsonrpc":"2.0","result":[]})"));
}

TEST(Server, DoesNothingBeforeInitialize) {
  const std::string file = R"("params": {"textDocument": {"uri": "untitled:1", "version": 1, "text": "param N;"}}})";
  const auto [status, output] = served({
      R"({"method": "textDocument/didOpen", )" + file,
      R"({"id": 1, "method": "textDocument/documentSymbol", )" + file,
      R"({"id": 2, "method": "shutdown"})",
      initialize,
      R"({"id": 3, "method": "textDocument/documentSymbol", )" + file,
      R"({"id": 4, "method": "initialize"})",
  });
  EXPECT_EQ(status, 1);
  for (const char* part : {R"(-32002[^}]*},"id":1)", R"(-32002[^}]*},"id":2)",
                           R"("id":3,"jsonrpc":"2.0","result":null)", R"(-32600[^}]*},"id":4)"}) {
    EXPECT_THAT(output, testing::ContainsRegex(part));
  }
}

// Gives its second part only once `ready` is set.
class InputInTwoParts : public std::stringbuf {
 public:
  InputInTwoParts(const std::string& first, std::future<void> ready, std::string second)
      : std::stringbuf(first), ready_(std::move(ready)), second_(std::move(second)) {}

 private:
  int_type underflow() override {
    if (gptr() == egptr() && ready_.valid()) {
      ready_.get();
      str(second_);
    }
    return std::stringbuf::underflow();
  }

  std::future<void> ready_;
  std::string second_;
};

TEST(Server, AnswersWhileBodiesAreCheckedAndDropsTheCheckAfterAnEdit) {
  const std::string file = R"("params": {"textDocument": {"uri": "file:///g.cnc", "version": 1, "text": "param N;"})";
  std::promise<void> checking;
  InputInTwoParts text(
      framed({initialize, R"({"method": "textDocument/didOpen", )" + file + "}}",
              R"({"method": "textDocument/didSave", )" + file + "}}"}),
      checking.get_future(),
      framed({R"({"id": 1, "method": "textDocument/documentSymbol", )" + file + "}}",
              R"({"method": "textDocument/didChange", )" + file + R"(, "contentChanges": [{"text": "param M;"}]}})"}));
  std::istream input(&text);
  std::ostringstream output;
  serve(input, output, {}, [&](const std::filesystem::path& path, const std::stop_token& stop) {
    checking.set_value();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
    return path.string() + ":1:1: error: too late";
  });
  EXPECT_THAT(output.str(), HasSubstr(R"("name":"N")"));
  EXPECT_THAT(output.str(), testing::Not(HasSubstr("too late")));
}

TEST(Server, StopsWhereTheStreamDoes) {
  EXPECT_EQ(served({}, "Content-Length: 9\r\n\r\n{").first, 1);
  EXPECT_THROW(served({}, "Content-Length: -1\r\n\r\n"), std::runtime_error);
}

}  // namespace
}  // namespace cncc::lsp
