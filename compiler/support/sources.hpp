// The text of every file that a compilation reads.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/source_range.hpp"

namespace cncc {

// Both count from 1. A column is one Unicode code point.
struct Position {
  int line = 1;
  int column = 1;
};

class SourceFile {
 public:
  // Drops a byte-order mark, and ends every line with a plain '\n'.
  SourceFile(std::filesystem::path path, std::string_view contents, std::optional<SourceRange> used_at);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::optional<SourceRange>& used_at() const { return used_at_; }

  [[nodiscard]] Position position(std::size_t offset) const;
  [[nodiscard]] int utf16_units_before(std::size_t offset) const;  // On its line.
  [[nodiscard]] std::string_view line(int number) const;           // Without its '\n'.

 private:
  std::filesystem::path path_;
  std::string text_;
  std::optional<SourceRange> used_at_;
  std::vector<std::size_t> line_starts_;
  // Sorted offsets, so that finding a column needs no walk along its line.
  std::vector<std::size_t> continuations_;
  std::vector<std::size_t> four_byte_characters_;
};

// A file is added once for each `use` of it, so that a range also tells which `use` it came through.
class Sources {
 public:
  // Both return the file's number. `load` throws std::system_error, also for a file over limits::source_bytes.
  int add(const std::filesystem::path& path, std::string_view contents, std::optional<SourceRange> used_at = {});
  int load(const std::filesystem::path& path, std::optional<SourceRange> used_at = {});

  [[nodiscard]] const std::deque<SourceFile>& files() const { return files_; }
  [[nodiscard]] const SourceFile& file(int number) const { return files_[number]; }
  [[nodiscard]] std::string_view text(SourceRange range) const;

 private:
  std::deque<SourceFile> files_;
};

// Whether a byte of UTF-8 continues a code point, and does not start one.
constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// The offset of the first byte that is a NUL or not part of well-formed UTF-8.
std::optional<std::size_t> find_non_text(std::string_view text);

}  // namespace cncc
