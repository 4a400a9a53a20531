#include "io/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <locale>

#include "model/errors.hpp"

namespace cnc {
namespace {

constexpr std::string_view blanks = " \t";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool starts_with_formula_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(errors, [&](std::string_view error) { return text.starts_with(error); });
}

std::size_t find_unquoted(std::string_view line, std::string_view characters) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') quoted = !quoted;
    if (!quoted && characters.find(line[i]) != std::string_view::npos) return i;
  }
  return std::string_view::npos;
}

// A comment starts a line or follows a blank. A spreadsheet's `#N/A` is none: dropping it would drop a row.
std::string_view without_comment(std::string_view line) {
  const std::size_t mark = find_unquoted(line, "#");
  if (mark == std::string_view::npos || starts_with_formula_error(line.substr(mark))) return line;
  return mark == 0 || blanks.find(line[mark - 1]) != std::string_view::npos ? line.substr(0, mark) : line;
}

// A comma may be a decimal mark, so it separates cells only where nothing else does. Headings have no say.
char separator_of(const std::vector<TextRow>& lines) {
  for (const std::string_view separator : {";", "\t", ","}) {
    for (const TextRow& row : lines) {
      const std::string_view line = trimmed(row.cells[0]);
      const std::string_view start = line.substr(std::min(line.find_first_not_of(" \t\";,"), line.size()));
      if (stands_for_number(start.substr(0, start.find_first_of(" \t\";,"))) &&
          find_unquoted(line, separator) != std::string_view::npos)
        return separator[0];
    }
  }
  return ' ';
}

std::vector<std::string_view> split_line(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  for (bool more = true; more;) {
    if (separator == ' ') line = trimmed(line);
    const std::size_t end = find_unquoted(line, separator == ' ' ? blanks : std::string_view(&separator, 1));
    std::string_view cell = trimmed(line.substr(0, end));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    more = end != std::string_view::npos;
    if (more) line.remove_prefix(end + 1);
  }
  return cells;
}

}  // namespace

std::string decoded_text(const File& file) {
  std::string bytes(file.size(), '\0');
  file.read_at(0, std::as_writable_bytes(std::span(bytes)));
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;

  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (units[0] != u'\ufeff')
    std::ranges::transform(units, units.begin(), [](char16_t unit) { return __builtin_bswap16(unit); });
  std::u8string text(3 * units.size(), 0);
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  const auto& utf8 = std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic());
  utf8.out(state, &units[1], std::to_address(units.end()), read, text.data(), std::to_address(text.end()), written);
  if (read != std::to_address(units.end()) || bytes.size() % 2 != 0)
    throw RunError(fmt::format("'{}' starts as UTF-16 text, but is damaged", file.label()));
  return {text.data(), written};
}

bool stands_for_number(std::string_view cell) {
  constexpr std::array words{"nan",  "NaN", "inf",  "Inf",   "NA",   "N/A",   "n/a",  "NULL", "null",
                             "None", "?",   "TRUE", "FALSE", "True", "False", "true", "false"};
  if (cell.empty()) return false;
  for (const std::string_view lead : {"(", "-", "+", "−", "$", "€", "£", "<", ">", " ", ".", ","}) {
    if (cell.starts_with(lead)) cell.remove_prefix(lead.size());
  }
  return cell.empty() || ('0' <= cell[0] && cell[0] <= '9') || starts_with_formula_error(cell) ||
         std::ranges::count(words, cell) > 0;
}

TextTable split_table(std::string_view text) {
  TextTable table;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = without_comment(text.substr(0, end));
    if (!trimmed(line).empty()) table.rows.push_back({number, {line}});
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  table.separator = separator_of(table.rows);
  for (TextRow& row : table.rows) row.cells = split_line(row.cells[0], table.separator);
  return table;
}

}  // namespace cnc
