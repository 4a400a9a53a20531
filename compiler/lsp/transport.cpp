#include "lsp/transport.hpp"

#include <cstdlib>
#include <istream>
#include <ostream>
#include <stdexcept>

#include "support/sources.hpp"

namespace cncc::lsp {
namespace {

constexpr std::string_view length_header = "Content-Length:";
constexpr std::size_t longest_message = std::size_t{1} << 28;

// JSON cannot hold bytes that are not UTF-8. As NULs they reach the front end, which says where they are.
std::string with_stray_bytes_escaped(std::string_view message) {
  std::string text;
  while (const std::optional<std::size_t> stray = find_non_text(message)) {
    text.append(message.substr(0, *stray)).append("\\u0000");
    message.remove_prefix(*stray + 1);
  }
  return text.append(message);
}

}  // namespace

std::optional<std::string> Transport::receive() {
  std::size_t length = 0;
  for (std::string line; std::getline(input_, line) && !line.empty() && line != "\r";) {
    if (line.starts_with(length_header)) length = std::strtoull(&line[length_header.size()], nullptr, 10);
  }
  if (!input_) return std::nullopt;
  if (length == 0 || length > longest_message) {
    throw std::runtime_error("a message has no usable Content-Length; cncc lsp is for an editor to start");
  }
  std::string message(length, '\0');
  if (!input_.read(message.data(), std::ssize(message))) return std::nullopt;
  return with_stray_bytes_escaped(message);
}

void Transport::send(std::string_view message) {
  const std::lock_guard lock(sending_);
  output_ << length_header << ' ' << message.size() << "\r\n\r\n" << message << std::flush;
}

}  // namespace cncc::lsp
