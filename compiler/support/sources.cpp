#include "support/sources.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "support/limits.hpp"

namespace cncc {
namespace {

// The length of the well-formed UTF-8 sequence that starts `text`, or 0.
std::size_t sequence_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), is_continuation)) return 0;

  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool not_a_character = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
  return overlong || not_a_character ? 0 : length;
}

int count_between(const std::vector<std::size_t>& offsets, std::size_t begin, std::size_t end) {
  return static_cast<int>(std::ranges::lower_bound(offsets, end) - std::ranges::lower_bound(offsets, begin));
}

}  // namespace

SourceFile::SourceFile(std::filesystem::path path, std::string_view contents, std::optional<SourceRange> used_at)
    : path_(std::move(path)), used_at_(used_at), line_starts_{0} {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());

  text_.reserve(contents.size());
  for (std::size_t i = 0; i < contents.size(); ++i) {
    if (contents.substr(i).starts_with("\r\n")) continue;
    text_ += contents[i] == '\r' ? '\n' : contents[i];
    if (text_.back() == '\n') line_starts_.push_back(text_.size());
    if (is_continuation(text_.back())) continuations_.push_back(text_.size() - 1);
    if (static_cast<unsigned char>(text_.back()) >= 0xF0) four_byte_characters_.push_back(text_.size() - 1);
  }
}

Position SourceFile::position(std::size_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  const std::size_t start = *std::prev(next_line);
  const std::size_t end = std::min(offset, text_.size());
  return {static_cast<int>(next_line - line_starts_.begin()),
          1 + static_cast<int>(end - start) - count_between(continuations_, start, end)};
}

int SourceFile::utf16_units_before(std::size_t offset) const {
  const auto [line, column] = position(offset);
  return column - 1 + count_between(four_byte_characters_, line_starts_[line - 1], offset);
}

std::string_view SourceFile::line(int number) const {
  const std::size_t end = number < std::ssize(line_starts_) ? line_starts_[number] - 1 : text_.size();
  return std::string_view(text_).substr(line_starts_[number - 1], end - line_starts_[number - 1]);
}

int Sources::add(const std::filesystem::path& path, std::string_view contents, std::optional<SourceRange> used_at) {
  files_.emplace_back(path, contents, used_at);
  return static_cast<int>(files_.size()) - 1;
}

int Sources::load(const std::filesystem::path& path, std::optional<SourceRange> used_at) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw std::system_error(errno, std::generic_category());

  // Reading, and not asking for the size, also serves pipes and stops on endless ones.
  std::string contents(limits::source_bytes + 1, '\0');
  contents.resize(std::fread(contents.data(), 1, contents.size(), file.get()));
  if (std::ferror(file.get()) != 0) throw std::system_error(errno, std::generic_category());
  if (contents.size() > limits::source_bytes) throw std::system_error(std::make_error_code(std::errc::file_too_large));
  return add(path, contents, used_at);
}

std::string_view Sources::text(SourceRange range) const {
  return std::string_view(file(range.file).text()).substr(range.begin, range.end - range.begin);
}

std::optional<std::size_t> find_non_text(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t length = sequence_length(text.substr(offset));
    if (length == 0) return offset;
    offset += length;
  }
  return std::nullopt;
}

}  // namespace cncc
