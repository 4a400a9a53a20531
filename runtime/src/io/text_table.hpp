// Splitting a .csv or .txt file into rows of cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"

namespace cnc {

// The file as UTF-8. Spreadsheets also save UTF-16, and mark either with a BOM.
std::string decoded_text(const File& file);

struct TextRow {
  std::size_t line = 0;                 // From 1.
  std::vector<std::string_view> cells;  // Without quotes and surrounding spaces.
};

struct TextTable {
  char separator = ' ';       // A tab, `;`, `,`, or a space for any run of blanks.
  std::vector<TextRow> rows;  // Without blank lines and comments.
};

// The result refers to the text.
TextTable split_table(std::string_view text);

// Whether the cell is a number, or was meant as one: `12`, `1.5kg`, `$3`, `NA`, `#DIV/0!`.
bool stands_for_number(std::string_view cell);

}  // namespace cnc
