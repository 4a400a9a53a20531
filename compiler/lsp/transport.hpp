// The protocol's framing: each message follows a header that gives its length.
#pragma once

#include <iosfwd>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace cncc::lsp {

class Transport {
 public:
  Transport(std::istream& input, std::ostream& output) : input_(input), output_(output) {}

  // Nothing at the end of the input. Throws std::runtime_error for a header after which it cannot go on.
  std::optional<std::string> receive();

  // From any thread.
  void send(std::string_view message);

 private:
  std::istream& input_;
  std::ostream& output_;
  std::mutex sending_;
};

}  // namespace cncc::lsp
