// How the protocol names files and places in them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/sources.hpp"

namespace cncc::lsp {

// Both count from 0. A character is one UTF-16 code unit.
struct Cursor {
  int line = 0;
  int character = 0;

  bool operator==(const Cursor&) const = default;
};

Cursor cursor_at(const SourceFile& file, std::size_t offset);

// A cursor past the end of its line, or of the file, stands at that end.
std::size_t offset_at(const SourceFile& file, Cursor cursor);

// A URI that names no file, as that of an unsaved buffer, gives a path that does not exist.
std::filesystem::path path_of(std::string_view uri);
std::string uri_of(const std::filesystem::path& path);

}  // namespace cncc::lsp
