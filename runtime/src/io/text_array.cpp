#include "io/text_array.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text_number.hpp"
#include "io/text_table.hpp"
#include "model/errors.hpp"
#include "model/signature.hpp"

namespace cnc {
namespace {

bool is_empty_row(const TextRow& row) { return std::ranges::all_of(row.cells, &std::string_view::empty); }

// A cell for a message: short, and without the bytes of a binary file.
std::string shown_cell(std::string_view cell) {
  constexpr std::size_t most = 40;
  return fmt::format("{:?}{}", cell.substr(0, most), cell.size() > most ? "..." : "");
}

// Finds the block of numbers among a table's headings and empty margins.
class NumberTable {
 public:
  NumberTable(TextTable table, ElementType type, std::string label)
      : table_(std::move(table)), rows_(table_.rows), type_(type), label_(std::move(label)) {
    drop_headings();
    drop_margins();
    mark_ = decimal_mark();
  }

  [[nodiscard]] std::vector<Index> shape(std::size_t axes) const {
    const auto rows = std::ssize(rows_);
    const auto columns = static_cast<Index>(end_column_ - first_column_);
    if (axes == 2) return {rows, columns};
    if (axes == 1 && (rows <= 1 || columns == 1)) return {rows * columns};
    if (axes == 0 && rows * columns == 1) return {};
    throw RunError(fmt::format("'{}' has {} by {} numbers, but the graph needs {}{}", label_, rows, columns,
                               axes == 0 ? "one number" : "one row or one column",
                               columns == 2 ? decimal_comma_hint() : ""));
  }

  [[nodiscard]] std::vector<std::byte> numbers() const {
    std::vector<std::byte> bytes(rows_.size() * (end_column_ - first_column_) * type_.size);
    std::byte* next = bytes.data();
    for (const TextRow& row : rows_) {
      for (std::size_t column = first_column_; column < end_column_; ++column, next += type_.size) {
        const std::string_view cell = row.cells[column];
        if (cell.empty()) refuse(row, column, "is empty; write a number there, or nan");
        const std::optional<Number> number = text_number(cell, mark_, type_);
        if (!number) {
          refuse(row, column,
                 fmt::format("has {}, which is not a number{}", shown_cell(cell),
                             &row == &rows_.front() ? "; if the line is a heading, start it with #" : ""));
        }
        if (!store_number(*number, type_, Rounding::allowed, next))
          refuse(row, column, fmt::format("has {}, which {} cannot hold", shown_cell(cell), type_name(type_)));
      }
    }
    return bytes;
  }

 private:
  [[noreturn]] void refuse(const TextRow& row, std::size_t column, const std::string& fault) const {
    throw RunError(fmt::format("'{}': line {}, column {} {}", label_, row.line, column + 1, fault));
  }

  [[nodiscard]] std::string decimal_comma_hint() const {
    return table_.separator == ',' ? "; if its commas are decimal marks, replace them with points" : "";
  }

  // A line with a number in it is never skipped, nor one of damaged or missing numbers.
  [[nodiscard]] bool is_heading(const TextRow& row) const {
    const auto is_word = [](std::string_view cell) { return !cell.empty() && !stands_for_number(cell); };
    const auto is_value = [&](std::string_view cell) {
      return text_number(cell, DecimalMark::point, type_) || text_number(cell, DecimalMark::comma, type_);
    };
    return std::ranges::any_of(row.cells, is_word) && std::ranges::none_of(row.cells, is_value);
  }

  void drop_headings() {
    while (!rows_.empty() && is_empty_row(rows_.back())) rows_ = rows_.first(rows_.size() - 1);
    for (; !rows_.empty() && (is_empty_row(rows_[0]) || is_heading(rows_[0])); rows_ = rows_.subspan(1)) {
      if (!is_empty_row(rows_[0])) heading_ = rows_.data();
    }
    if (heading_ == nullptr) return;
    if (rows_.empty()) {
      throw RunError(fmt::format("'{}' has no line of numbers; line {} starts with {}", label_, heading_->line,
                                 shown_cell(heading_->cells[0])));
    }
    const std::vector<std::string_view>& names = heading_->cells;
    if (names.size() == rows_[0].cells.size() && names[0].empty() && !rows_[0].cells[0].empty()) {
      refuse(*heading_, 0,
             "has no name, so the column may hold the labels of rows; save the table without them, or name it");
    }
  }

  void drop_margins() {
    if (rows_.empty()) return;
    const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
    const auto end_of = [&](const TextRow& row) -> std::size_t {
      return row.cells.rend() - std::find_if(row.cells.rbegin(), row.cells.rend(), is_filled);
    };
    first_column_ = end_column_ = end_of(rows_[0]);
    for (const TextRow& row : rows_) {
      if (is_empty_row(row)) refuse(row, 0, "is empty, as is all of that row; remove the row, or write nan in it");
      if (end_of(row) != end_column_) {
        throw RunError(fmt::format("'{}': line {} ends at column {}, but line {} ends at column {}{}", label_, row.line,
                                   end_of(row), rows_[0].line, end_column_,
                                   std::max(end_of(row), end_column_) == 2 ? decimal_comma_hint() : ""));
      }
      first_column_ =
          std::min<std::size_t>(first_column_, std::ranges::find_if(row.cells, is_filled) - row.cells.begin());
    }
  }

  // The first cell that only one mark explains decides. Without such a cell, `1,234` is ambiguous, and so is `1.234`
  // between semicolons, which are what spreadsheets write where the mark is a comma.
  [[nodiscard]] DecimalMark decimal_mark() const {
    const TextRow* doubtful_row = nullptr;
    std::size_t doubtful_column = 0;
    for (const TextRow& row : rows_) {
      for (std::size_t column = first_column_; column < end_column_; ++column) {
        const std::string_view cell = row.cells[column];
        if (cell.find_first_of(".,") == std::string_view::npos) continue;
        const bool with_point = text_number(cell, DecimalMark::point, type_).has_value();
        const bool with_comma = text_number(cell, DecimalMark::comma, type_).has_value();
        if (with_point != with_comma) return with_point ? DecimalMark::point : DecimalMark::comma;
        if (with_point && doubtful_row == nullptr && (table_.separator == ';' || cell.find(',') != std::string::npos)) {
          doubtful_row = &row;
          doubtful_column = column;
        }
      }
    }
    if (doubtful_row == nullptr) return DecimalMark::point;
    refuse(*doubtful_row, doubtful_column,
           fmt::format("has {}, whose mark may stand before decimals or between thousands; save the numbers without "
                       "separators of thousands, and not with exactly three decimals",
                       shown_cell(doubtful_row->cells[doubtful_column])));
  }

  TextTable table_;
  std::span<const TextRow> rows_;     // Those of numbers.
  const TextRow* heading_ = nullptr;  // The last one.
  std::size_t first_column_ = 0;
  std::size_t end_column_ = 0;
  ElementType type_;
  std::string label_;
  DecimalMark mark_ = DecimalMark::point;
};

}  // namespace

void check_fits_text(const std::string& path, ElementType type, std::size_t axes) {
  if (axes <= 2 && is_number(type)) return;
  throw RunError(fmt::format("'{}' is a text file, which cannot hold {}; use a .npy, .npz or .h5 file", path,
                             axes > 2 ? fmt::format("an array of {} axes", axes) : "structs"));
}

File read_text_array(const File& file, ElementType wanted, std::size_t axes) {
  check_fits_text(file.label(), wanted, axes);
  const std::string text = decoded_text(file);
  const NumberTable table(split_table(text), wanted, file.label());
  const std::vector<std::byte> numbers = table.numbers();
  const std::string header = npy_header(wanted, table.shape(axes));
  File array = File::in_memory(file.label());
  array.write_at(0, std::as_bytes(std::span(header)));
  array.write_at(header.size(), numbers);
  return array;
}

void write_text_array(const NamedArray& array, char separator, const File& file) {
  const ElementType type = array.type.kind == ElementKind::boolean ? element_type<std::uint8_t>() : array.type;
  const Index columns = array.shape.size() == 2 ? array.shape[1] : 1;
  const Index count = element_count(array.shape);
  std::string text;
  std::size_t written = 0;
  for (Index element = 0; element < count; ++element) {
    text += element_text(type, array.data + element * type.size);
    text += (element + 1) % columns == 0 ? '\n' : separator;
    if (text.size() < 1 << 18 && element + 1 < count) continue;
    file.write_at(written, std::as_bytes(std::span(text)));
    written += text.size();
    text.clear();
  }
}

}  // namespace cnc
