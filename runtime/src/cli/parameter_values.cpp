#include "cli/parameter_values.hpp"

#include <cstring>

#include "model/errors.hpp"

namespace cnc {

ParameterValues::ParameterValues(const Program& program) : program_(program) {
  for (const ElementType& type : program.value_types)
    pointers_.push_back(storage_.emplace_back(type.size / sizeof(Line) + 1).data());
}

void ParameterValues::set(std::size_t parameter, const TypedValue& value) {
  static_assert(sizeof value <= sizeof(Line));
  std::memcpy(pointers_[parameter], value.bytes.data(), value.bytes.size());
}

void ParameterValues::derive(std::vector<Index>& sizes) {
  try {
    if (program_.derive != nullptr) program_.derive(sizes.data(), pointers_.data());
  } catch (const std::exception& error) {
    throw RunError(error.what());
  } catch (...) {
    throw RunError("a `let` or a `require` threw something that is not a std::exception");
  }
}

}  // namespace cnc
