// Reading NumPy's structured types into C++ structs.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cnc/types.hpp"

namespace cnc {

// One number of a record, or one letter of a string. A complex number is two fields.
struct RecordField {
  ElementType type;  // Opaque bytes have the kind `record`.
  std::size_t offset = 0;
  bool swapped = false;
  bool is_text = false;
};

// Appends one field, or both parts of a complex one.
void add_field(std::vector<RecordField>& fields, RecordField field);

// The fields of a struct. Nothing where C++ hides them: behind a constructor, or in a union or a bit-field.
std::optional<std::vector<RecordField>> struct_fields(ElementType type);

// Copies a file's records to structs. C++ does not tell the names of fields, so they pair up in order. They may differ
// in byte order and padding, but not in type: another type more likely means another field.
class RecordConversion {
 public:
  // Throws std::runtime_error, with how the two differ.
  RecordConversion(std::vector<RecordField> fields, std::size_t size, ElementType wanted);

  // Whether a record already is such a struct.
  [[nodiscard]] bool keeps_bytes() const;

  // May change `record`. Throws std::runtime_error at an integer that its field cannot hold.
  void apply(std::byte* record, std::byte* target) const;

 private:
  std::vector<RecordField> from_;
  std::vector<RecordField> to_;   // One for each of `from_`.
  std::size_t copied_bytes_ = 0;  // A record of the struct's size is first copied whole, for its opaque bytes.
};

}  // namespace cnc
