#include "lsp/coordinates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace cncc::lsp {
namespace {

constexpr std::string_view file_scheme = "file://";

// A code point's units are all counted at its first byte.
int utf16_units(char byte) {
  if (is_continuation(byte)) return 0;
  return static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
}

}  // namespace

Cursor cursor_at(const SourceFile& file, std::size_t offset) {
  return {file.position(offset).line - 1, file.utf16_units_before(offset)};
}

std::size_t offset_at(const SourceFile& file, Cursor cursor) {
  if (cursor.line >= file.position(file.text().size()).line) return file.text().size();
  const std::string_view line = file.line(std::max(cursor.line, 0) + 1);
  std::size_t length = 0;
  for (int units = 0; length < line.size(); ++length) {
    units += utf16_units(line[length]);
    if (units > cursor.character) break;
  }
  return line.data() - file.text().data() + length;
}

std::filesystem::path path_of(std::string_view uri) {
  if (uri.starts_with(file_scheme)) uri.remove_prefix(std::min(uri.find('/', file_scheme.size()), uri.size()));
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    unsigned char byte = uri[at];
    if (byte == '%' && at + 2 < uri.size()) {
      std::from_chars(&uri[at + 1], &uri[at + 1] + 2, byte, 16);
      at += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

std::string uri_of(const std::filesystem::path& path) {
  std::string uri(file_scheme);
  for (const unsigned char byte : weakly_canonical(absolute(path)).string()) {
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace cncc::lsp
