#include "io/conversion.hpp"

#include <fmt/format.h>

#include <cstring>

#include "io/element.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

// The coordinates of an element, as `[2, 3]`.
std::string position_text(const ArrayLayout& layout, Index element) {
  const std::vector<Index>& shape = layout.shape;
  std::vector<Index> coordinates(shape.size());
  for (std::size_t turn = 0; turn < shape.size(); ++turn) {
    const std::size_t axis = layout.fortran_order ? turn : shape.size() - 1 - turn;
    coordinates[axis] = element % shape[axis];
    element /= shape[axis];
  }
  return fmt::format("[{}]", fmt::join(coordinates, ", "));
}

Rounding rounding_from(ElementType source) {
  const bool floating = source.kind == ElementKind::real || source.kind == ElementKind::complex;
  return floating ? Rounding::allowed : Rounding::forbidden;
}

}  // namespace

Conversion::Conversion(ArrayLayout source, ElementType wanted, std::size_t axes, std::string label)
    : source_(std::move(source)), wanted_(wanted), label_(std::move(label)) {
  if (source_.type == ElementType{ElementKind::record, 1} && wanted.size == 1)  // 'S1'.
    source_.type = wanted.kind == ElementKind::boolean ? element_type<std::uint8_t>() : wanted;
  if (wanted.kind == ElementKind::record && !source_.fields.empty()) {
    try {
      records_.emplace(source_.fields, source_.type.size, wanted);
    } catch (const std::runtime_error& error) {
      throw RunError(fmt::format("{} has {}", label_, error.what()));
    }
  } else if (source_.type != wanted && !(is_number(source_.type) && is_number(wanted))) {
    throw RunError(fmt::format("{} has elements of type {}, which do not convert to {}", label_,
                               type_name(source_.type), type_name(wanted)));
  }
  if (source_.shape.size() != axes) {
    throw RunError(fmt::format("{} has shape {}, but the graph needs {} {}", label_, shape_text(source_.shape), axes,
                               axes == 1 ? "axis" : "axes"));
  }
}

bool Conversion::keeps_bytes() const {
  return records_ ? records_->keeps_bytes() : source_.type == wanted_ && !source_.swapped;
}

void Conversion::apply(const std::byte* cells, Index stride, ElementRun elements, std::byte* target) const {
  const std::size_t size = source_.type.size;
  if (is_plain_copy()) {
    copy_strided(cells, stride, target, static_cast<Index>(size), elements.count, size);
    return;
  }
  Index done = 0;
  if (!source_.swapped)
    done = convert_scalars(cells, stride, source_.type, elements.count, wanted_, rounding_from(source_.type), target);
  for (std::vector<std::byte> cell; done < elements.count; ++done) {
    cell.assign(cells + done * stride, cells + done * stride + size);
    convert_one(cell.data(), elements.first + done, target + done * wanted_.size);
  }
}

void Conversion::convert_one(std::byte* cell, Index element, std::byte* target) const {
  if (records_) {
    try {
      records_->apply(cell, target);
      return;
    } catch (const std::runtime_error& error) {
      throw RunError(fmt::format("{} has, at {}, {}", label_, position_text(source_, element), error.what()));
    }
  }
  const ElementType type = source_.type;
  if (source_.swapped) swap_byte_order(type, cell);
  if (type == wanted_ && type.kind != ElementKind::boolean) {
    std::memcpy(target, cell, type.size);
  } else if (!store_number(load_number(type, cell), wanted_, rounding_from(type), target)) {
    throw RunError(fmt::format("{} has the {} value {} at {}, which {} cannot hold", label_, type_name(type),
                               element_text(type, cell), position_text(source_, element), type_name(wanted_)));
  }
}

}  // namespace cnc
