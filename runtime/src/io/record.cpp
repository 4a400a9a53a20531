#include "io/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "io/array.hpp"
#include "io/element.hpp"

namespace cnc {
namespace {

using Fields = std::vector<RecordField>;

// Lists a struct's fields, and fills one of them with a mark that can then be found among its bytes.
struct MarkOneField final : FieldSource {
  static constexpr std::byte mark{1};  // Valid in every type, also in a bool.

  explicit MarkOneField(std::size_t which) : marked(which) {}

  void next(ElementType type, bool is_character, void* value) override {
    if (fields.size() == marked) std::memset(value, std::to_integer<int>(mark), type.size);
    fields.push_back({.type = type, .is_text = is_character});
  }

  std::size_t marked;
  Fields fields;
};

bool is_opaque(const RecordField& field) { return field.type.kind == ElementKind::record; }

bool fits(const RecordField& from, const RecordField& to) {
  if (from.type.size != to.type.size) return false;
  if (from.is_text && from.type.size > 1) return to.is_text;
  return (from.type.kind == ElementKind::real) == (to.type.kind == ElementKind::real);
}

// The struct's field at the offset of each of the file's, if that leaves out only opaque bytes and padding.
std::optional<Fields> fields_in_place(const Fields& from, const Fields& to) {
  Fields partners;
  auto next = to.begin();
  const auto skip = [&](auto is_spare) { next = std::find_if_not(next, to.end(), is_spare); };
  for (const RecordField& field : from) {
    skip([&](const RecordField& own) { return own.offset < field.offset && own.type.size == 1; });
    if (is_opaque(field)) {
      skip([&](const RecordField& own) {
        return field.offset <= own.offset && own.offset + own.type.size <= field.offset + field.type.size;
      });
      partners.push_back(field);
    } else if (next != to.end() && next->offset == field.offset && fits(field, *next)) {
      partners.push_back(*next++);
    } else {
      return std::nullopt;
    }
  }
  skip([](const RecordField& own) { return own.type.size == 1; });
  return next == to.end() ? std::optional(partners) : std::nullopt;
}

std::string fields_text(const Fields& fields) {
  std::vector<std::string> names;
  for (const RecordField& field : fields) {
    names.push_back(field.is_text ? fmt::format("char{}", 8 * field.type.size) : type_name(field.type));
  }
  if (constexpr std::size_t most = 12; names.size() > most) {
    names.resize(most);
    names.push_back(fmt::format("and {} more", fields.size() - most));
  }
  return fmt::format("({})", fmt::join(names, ", "));
}

}  // namespace

std::optional<Fields> struct_fields(ElementType type) {
  if (type.initialise == nullptr) return std::nullopt;
  const HostArray sample(type, {1}, {{0, 1}});
  const std::span<std::byte> bytes = sample.bytes({0, 1});
  Fields fields;
  for (std::size_t next = 0, count = 1; next < count; ++next) {
    MarkOneField source(next);
    std::ranges::fill(bytes, std::byte{0});
    type.initialise(bytes.data(), source);
    count = source.fields.size();
    RecordField field = source.fields[next];
    const std::size_t marks = std::min<std::size_t>(field.type.size, 8);  // A long double ends in padding.
    const auto found = std::ranges::search_n(bytes, static_cast<std::ptrdiff_t>(marks), MarkOneField::mark);
    if (found.empty() || field.type.kind == ElementKind::record) return std::nullopt;
    field.offset = found.begin() - bytes.begin();
    add_field(fields, field);
  }
  return fields;
}

void add_field(std::vector<RecordField>& fields, RecordField field) {
  if (field.type.kind == ElementKind::complex) {
    field.type = {ElementKind::real, field.type.size / 2};
    fields.push_back(field);
    field.offset += field.type.size;
  }
  fields.push_back(field);
}

RecordConversion::RecordConversion(std::vector<RecordField> fields, std::size_t size, ElementType wanted)
    : from_(std::move(fields)), copied_bytes_(size == wanted.size ? size : 0) {
  const std::optional<Fields> own = struct_fields(wanted);
  if (!own) {
    const auto is_wide_text = [](const RecordField& field) { return field.is_text && field.type.size > 1; };
    if (size != wanted.size || std::ranges::all_of(from_, is_wide_text)) {
      throw std::runtime_error(fmt::format("{}-byte records of {}, which do not convert to a {}", size,
                                           fields_text(from_), type_name(wanted)));
    }
    to_ = from_;
  } else if (const auto partners = size == wanted.size ? fields_in_place(from_, *own) : std::nullopt) {
    to_ = *partners;
  } else if (std::ranges::none_of(from_, is_opaque) && std::ranges::equal(from_, *own, fits)) {
    to_ = *own;
  } else {
    throw std::runtime_error(
        fmt::format("records of {}, but the graph's struct holds {}", fields_text(from_), fields_text(*own)));
  }
}

bool RecordConversion::keeps_bytes() const {
  return copied_bytes_ > 0 && std::ranges::equal(from_, to_, [](const RecordField& from, const RecordField& to) {
           return from.offset == to.offset && !from.swapped && (from.type == to.type || from.is_text || to.is_text);
         });
}

void RecordConversion::apply(std::byte* record, std::byte* target) const {
  std::memcpy(target, record, copied_bytes_);
  for (std::size_t i = 0; i < from_.size(); ++i) {
    const RecordField& from = from_[i];
    const RecordField& to = to_[i];
    std::byte* value = record + from.offset;
    if (from.swapped) swap_byte_order(from.type, value);
    if (to.type.kind != ElementKind::boolean && (from.type == to.type || from.is_text || to.is_text)) {
      std::memcpy(target + to.offset, value, from.type.size);
    } else if (!store_number(load_number(from.type, value), to.type, Rounding::forbidden, target + to.offset)) {
      throw std::runtime_error(fmt::format("the {} value {} in field {}, which {} cannot hold", type_name(from.type),
                                           element_text(from.type, value), i + 1, type_name(to.type)));
    }
  }
}

}  // namespace cnc
