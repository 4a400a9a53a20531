#include "io/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "io/element.hpp"
#include "model/errors.hpp"
#include "model/signature.hpp"

namespace cnc {
namespace {

File open_input(const std::string& path, bool lone_rank) {
  // Opening a pipe waits for its writer, so this is asked first.
  std::error_code reported_by_open;
  const auto refusal = [&] {
    return RunError(fmt::format("'{}' is not a regular file, so several ranks cannot read it", path));
  };
  if (!lone_rank && std::filesystem::is_other(path, reported_by_open)) throw refusal();
  File file(path, O_RDONLY);

  // The files of /proc and /sys report no bytes or one page, whatever they hold.
  if (file.is_regular() && std::cmp_greater(file.size(), sysconf(_SC_PAGESIZE))) return file;
  File copy = File::copy_of_stream(file);
  if (!lone_rank && copy.size() != file.size()) throw refusal();
  return copy;
}

// SplitMix64's output function.
std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

template <class Component, class Make>
void fill_components(const HostArray& array, std::uint64_t seed, Make make) {
  const std::uint64_t stream = scramble(seed);
  const std::size_t per_element = array.type().size / sizeof(Component);
  for (const ElementRun run : array.part()) {
    for (std::size_t i = run.first * per_element; i < (run.first + run.count) * per_element; ++i) {
      const auto value = static_cast<Component>(make(scramble(stream + i * 0x9e3779b97f4a7c15)));
      std::memcpy(array.data() + i * sizeof value, &value, sizeof value);
    }
  }
}

}  // namespace

InputFile::InputFile(const std::string& path, ElementType wanted, std::size_t axes, bool lone_rank)
    : file_(open_input(path, lone_rank)) {
  const ElementType as_bytes = wanted.kind == ElementKind::boolean ? element_type<std::uint8_t>() : wanted;
  if (path.ends_with(".npy") || has_npy_magic(file_)) {
    layout_ = read_npy_header(file_);
  } else if (axes == 1 && wanted.size == 1) {
    layout_ = {as_bytes, {static_cast<Index>(file_.size())}};
  } else {
    throw RunError(
        fmt::format("'{}' is not a .npy file, and raw bytes fit only a one-axis array of a one-byte type", path));
  }

  if (layout_.type == ElementType{ElementKind::record, 1} && wanted.size == 1) layout_.type = as_bytes;  // 'S1'.
  if (wanted.kind == ElementKind::record && !layout_.fields.empty()) {
    try {
      records_.emplace(layout_.fields, layout_.type.size, wanted);
    } catch (const std::runtime_error& error) {
      throw RunError(fmt::format("'{}' has {}", path, error.what()));
    }
  } else if (layout_.type != wanted && !(is_number(layout_.type) && is_number(wanted))) {
    throw RunError(fmt::format("'{}' has elements of type {}, which do not convert to {}", path,
                               type_name(layout_.type), type_name(wanted)));
  }
  if (layout_.shape.size() != axes) {
    throw RunError(fmt::format("'{}' has shape {}, but the graph needs {} {}", path, shape_text(layout_.shape), axes,
                               axes == 1 ? "axis" : "axes"));
  }
}

void InputFile::load(const HostArray& array) const {
  if (layout_.fortran_order && layout_.shape.size() > 1) {
    load_columns(array);
  } else {
    load_rows(array);
  }
}

// Calls `visit` on each cell of a run of the file in turn, with a buffer of bounded size.
template <class Visit>
void InputFile::read_cells(ElementRun run, Visit visit) const {
  const std::size_t size = layout_.type.size;
  const auto batch = static_cast<Index>(std::max<std::size_t>(1, (std::size_t{1} << 18) / size));
  std::vector<std::byte> buffer;
  for (Index done = 0; done < run.count; done += batch) {
    buffer.resize(std::min(batch, run.count - done) * size);
    file_.read_at(layout_.data_offset + (run.first + done) * size, buffer);
    for (std::size_t offset = 0; offset < buffer.size(); offset += size) visit(&buffer[offset]);
  }
}

void InputFile::load_rows(const HostArray& array) const {
  const bool verbatim =
      !records_ && layout_.type == array.type() && !layout_.swapped && array.type().kind != ElementKind::boolean;
  for (const ElementRun run : array.paged_part()) {
    if (verbatim) {
      file_.read_at(layout_.data_offset + run.first * layout_.type.size, array.bytes(run));
    } else {
      read_cells(run, [&, element = run.first](std::byte* cell) mutable { convert(cell, array, element++); });
    }
  }
}

void InputFile::load_columns(const HostArray& array) const {
  const std::vector<Index>& extents = layout_.shape;
  const Index count = element_count(extents);
  if (count == 0) return;
  std::vector<Index> strides(extents.size(), 1);
  for (std::size_t axis = extents.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * extents[axis];

  std::vector<Index> coordinates(extents.size());
  Index element = 0;
  read_cells({0, count}, [&](std::byte* cell) {
    if (array.holds(element)) convert(cell, array, element);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      element += strides[axis];
      if (++coordinates[axis] < extents[axis]) break;
      coordinates[axis] = 0;
      element -= strides[axis] * extents[axis];
    }
  });
}

void InputFile::convert(std::byte* cell, const HostArray& array, Index element) const {
  if (records_) {
    try {
      records_->apply(cell, array.at(element));
      return;
    } catch (const std::runtime_error& error) {
      throw RunError(fmt::format("'{}' has, at {}, {}", file_.label(), array.position(element), error.what()));
    }
  }
  const ElementType source = layout_.type;
  if (layout_.swapped) swap_byte_order(source, cell);
  if (source == array.type() && source.kind != ElementKind::boolean) {
    std::memcpy(array.at(element), cell, source.size);
    return;
  }
  const bool floating = source.kind == ElementKind::real || source.kind == ElementKind::complex;
  if (!store_number(load_number(source, cell), array.type(), floating ? Rounding::allowed : Rounding::forbidden,
                    array.at(element))) {
    throw RunError(fmt::format("'{}' has the {} value {} at {}, which {} cannot hold", file_.label(), type_name(source),
                               element_text(source, cell), array.position(element), type_name(array.type())));
  }
}

void fill_random(const HostArray& array, std::uint64_t seed) {
  const auto fraction = [](std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; };
  const auto short_fraction = [](std::uint64_t bits) { return static_cast<float>(bits >> 40) * 0x1p-24F; };
  const auto small = [](std::uint64_t bits) { return bits >> 62; };

  const ElementType type = array.type();
  if (type.kind == ElementKind::boolean) {
    fill_components<bool>(array, seed, [](std::uint64_t bits) { return bits >> 63; });
  } else if (type == element_type<float>() || type == element_type<std::complex<float>>()) {
    fill_components<float>(array, seed, short_fraction);
  } else if (type == element_type<double>() || type == element_type<std::complex<double>>()) {
    fill_components<double>(array, seed, fraction);
  } else if (type.kind == ElementKind::real) {
    fill_components<long double>(array, seed, fraction);
  } else if (type.size == 1) {
    fill_components<std::uint8_t>(array, seed, small);
  } else if (type.size == 2) {
    fill_components<std::uint16_t>(array, seed, small);
  } else if (type.size == 4) {
    fill_components<std::uint32_t>(array, seed, small);
  } else {
    fill_components<std::uint64_t>(array, seed, small);
  }
}

}  // namespace cnc
