#include "io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <string_view>

#include "io/element.hpp"
#include "model/errors.hpp"
#include "model/signature.hpp"

namespace cnc {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';

std::string read_text(const File& file, std::size_t offset, std::size_t length) {
  std::string text(length, '\0');
  file.read_at(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

// Reads the Python dictionary that a header is. Throws std::runtime_error, with what is wrong.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  ArrayLayout parse() {
    std::optional<Descriptor> type;
    std::optional<std::vector<Index>> shape;
    std::optional<bool> fortran_order;
    sequence("{", "}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        type = descriptor(0);
      } else if (key == "shape") {
        shape = tuple();
      } else if (key == "fortran_order") {
        fortran_order = accept("True");
        if (!*fortran_order) expect("False");
      } else {
        malformed();
      }
    });
    if (!type || !shape || !fortran_order) malformed();
    ArrayLayout layout{type->type, *shape, 0, *fortran_order};
    if (layout.type.kind != ElementKind::record) {
      layout.swapped = type->fields[0].swapped;
    } else if (!type->is_opaque) {
      layout.fields = std::move(type->fields);
    }
    return layout;
  }

 private:
  struct Descriptor {
    ElementType type;
    std::vector<RecordField> fields;
    bool is_opaque = false;
  };

  [[noreturn]] static void malformed() { throw std::runtime_error("its header is malformed"); }

  bool next_is(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed();
  }

  template <class Element>
  void sequence(std::string_view open, std::string_view close, Element element) {
    expect(open);
    while (!accept(close)) {
      element();
      if (!next_is(close)) expect(",");
    }
  }

  std::string_view string() {
    const std::string_view quote = next_is("'") ? "'" : "\"";
    expect(quote);
    std::size_t length = 0;
    while (length < rest_.size() && rest_[length] != quote[0]) length += rest_[length] == '\\' ? 2 : 1;
    if (length >= rest_.size()) malformed();
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  static Index take_count(std::string_view& text) {
    Index value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || value < 0) malformed();
    text.remove_prefix(end - text.data());
    return value;
  }

  std::vector<Index> tuple() {
    std::vector<Index> values;
    sequence("(", ")", [&] {
      values.push_back(take_count(rest_));
      accept("L");  // Python 2's long integers.
    });
    return values;
  }

  // Appends `count` copies of `part` to a record.
  static void append(Descriptor& record, const Descriptor& part, Index count) {
    constexpr Index most_fields = Index{1} << 20;
    if (element_count(std::vector{count, std::ssize(part.fields)}) > most_fields - std::ssize(record.fields)) {
      throw std::runtime_error("its records have more than a million fields");
    }
    for (Index copy = 0; copy < count && !part.fields.empty(); ++copy) {
      for (RecordField field : part.fields) {
        field.offset += record.type.size + copy * part.type.size;
        record.fields.push_back(field);
      }
    }
    const Index added = element_count(std::vector{count, static_cast<Index>(part.type.size)});
    Index size = 0;
    if (__builtin_add_overflow(record.type.size, added, &size)) malformed();
    record.type.size = size;
  }

  // Such as '<f8'. Strings and dates count as records.
  Descriptor simple_descriptor() {
    std::string_view text = string();
    const bool swapped = text.starts_with(foreign_order);
    if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
    if (text.empty()) malformed();
    const char letter = text[0];
    if (letter == 'O') throw std::runtime_error("it holds Python objects");
    text.remove_prefix(1);
    const Index count = take_count(text);
    const auto size = static_cast<std::size_t>(count);

    Descriptor result{{ElementKind::record, size}};
    if (letter == 'S' || letter == 'U') {
      const ElementType code{ElementKind::unsigned_integer, letter == 'U' ? 4U : 1U};
      result.type.size = 0;
      append(result, {code, {{code, 0, swapped, true}}}, count);
    } else if (letter == 'V') {
      result = {result.type, {{result.type}}, true};
    } else {
      const bool is_time = letter == 'M' || letter == 'm';
      const ElementType number{is_time ? ElementKind::signed_integer : static_cast<ElementKind>(letter), size};
      if (!is_number(number)) throw std::runtime_error(fmt::format("its type '{}{}' is unknown", letter, size));
      if (!is_time) result.type = number;
      add_field(result.fields, {number, 0, swapped});
    }
    return result;
  }

  // A structured type lists its fields as (name, type) or (name, type, shape). Padding has an empty name.
  Descriptor descriptor(int depth) {
    if (!next_is("[")) return simple_descriptor();
    if (depth > 32) malformed();
    Descriptor record;
    sequence("[", "]", [&] {
      expect("(");
      bool is_named = true;
      if (next_is("(")) {
        sequence("(", ")", [&] { string(); });  // A title and a name.
      } else {
        is_named = !string().empty();
      }
      expect(",");
      Descriptor field = descriptor(depth + 1);
      if (field.is_opaque && !is_named) field.fields.clear();
      append(record, field, accept(",") ? element_count(tuple()) : 1);
      expect(")");
    });
    return record;
  }

  std::string_view rest_;
};

ArrayLayout parse_npy(const File& file) {
  constexpr std::size_t length_offset = npy_magic.size() + 2;
  if (!has_npy_magic(file)) throw std::runtime_error("it does not start as one");
  if (file.size() < length_offset + 4) throw std::runtime_error("it ends within its header");

  const int version = static_cast<unsigned char>(read_text(file, npy_magic.size(), 1)[0]);
  if (version < 1 || version > 3) throw std::runtime_error(fmt::format("its format version is {}", version));
  const std::string length_bytes = read_text(file, length_offset, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = length_bytes.size(); i-- > 0;)
    length = length << 8 | static_cast<unsigned char>(length_bytes[i]);
  const std::size_t text_offset = length_offset + length_bytes.size();
  if (file.size() < text_offset + length) throw std::runtime_error("it ends within its header");

  ArrayLayout layout = HeaderParser(read_text(file, text_offset, length)).parse();
  layout.data_offset = text_offset + length;
  const std::size_t promised =
      element_count(std::vector{element_count(layout.shape), static_cast<Index>(layout.type.size)});
  if (const std::size_t present = file.size() - layout.data_offset; present < promised) {
    throw std::runtime_error(fmt::format("it is cut short, with {} of the {} bytes that a {} array of shape {} takes",
                                         present, promised, type_name(layout.type), shape_text(layout.shape)));
  }
  return layout;
}

}  // namespace

bool has_npy_magic(const File& file) {
  return file.size() >= npy_magic.size() && read_text(file, 0, npy_magic.size()) == npy_magic;
}

ArrayLayout read_npy_header(const File& file) {
  try {
    return parse_npy(file);
  } catch (const std::runtime_error& error) {
    throw RunError(fmt::format("cannot read '{}' as a .npy file: {}", file.label(), error.what()));
  }
}

ArrayLayout parse_numpy_type(std::string_view text) {
  const std::string_view quote = text.starts_with('[') ? "" : "'";
  try {
    return HeaderParser(fmt::format("{{'descr': {0}{1}{0}, 'fortran_order': False, 'shape': ()}}", quote, text))
        .parse();
  } catch (const std::runtime_error&) {
    throw RunError(fmt::format("the array's type {} is not a number, a string of fixed length or a struct", text));
  }
}

std::string npy_header(ElementType type, std::span<const Index> shape, std::size_t length) {
  constexpr std::size_t prefix_size = npy_magic.size() + 4;
  constexpr std::size_t alignment = 64;
  const char order = type.size == 1 || type.kind == ElementKind::record ? '|' : native_order;
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}", order,
                                 static_cast<char>(type.kind), type.size, shape_text(shape));
  if (prefix_size + text.size() + 1 < length) text.resize(length - prefix_size - 1, ' ');
  text.append(alignment - 1 - (prefix_size + text.size()) % alignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xff),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic) + version_and_length + text;
}

std::string shape_text(std::span<const Index> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace cnc
