#include "io/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "io/npz.hpp"
#include "io/text_array.hpp"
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

InputFile::InputFile(const std::string& text, ElementType wanted, std::size_t axes, bool lone_rank)
    : conversion_(open(parse_array_path(text), wanted, axes, lone_rank), wanted, axes, "'" + text + "'") {}

ArrayLayout InputFile::open(const ArrayPath& path, ElementType wanted, std::size_t axes, bool lone_rank) {
  if (path.set.empty()) {
    file_ = open_input(path.file, lone_rank);
    if (path.file.ends_with(".npy") || has_npy_magic(*file_)) return read_npy_header(*file_);
    if (axes == 1 && wanted.size == 1) return {{ElementKind::record, 1}, {static_cast<Index>(file_->size())}};
  }
  switch (path.format) {
    case ArrayFormat::hdf5:
      set_ = open_hdf5_input(path, wanted);
      return set_->layout();
    case ArrayFormat::npz:
      file_ = unpack_npz_member(path);
      return read_npy_header(*file_);
    case ArrayFormat::csv:
    case ArrayFormat::txt:
      file_ = read_text_array(*file_, wanted, axes);
      return read_npy_header(*file_);
    case ArrayFormat::plain:
      break;
  }
  throw RunError(fmt::format(
      "'{}' is not a .npy file, its name does not end in .npz, .h5, .nc, .csv or .txt, and raw bytes fit only a "
      "one-axis array of a one-byte type",
      path.file));
}

std::optional<HostArray> InputFile::mapped(ElementType wanted) const {
  constexpr std::size_t least_bytes = std::size_t{4} << 20;
  constexpr std::size_t alignment = 64;
  const ArrayLayout& source = conversion_.source();
  if (set_ || !conversion_.is_plain_copy() || (source.fortran_order && shape().size() > 1) ||
      source.data_offset % alignment != 0 || element_count(shape()) * wanted.size < least_bytes) {
    return std::nullopt;
  }
  return HostArray(wanted, shape(), file_.value(), source.data_offset);
}

void InputFile::load(const HostArray& array) const {
  if (set_) {
    set_->load(conversion_, array);
  } else if (conversion_.source().fortran_order && shape().size() > 1) {
    load_columns(array);
  } else {
    load_rows(array);
  }
}

// Calls `visit` with the bytes of each piece of a run of the file, and that piece. The buffer's size is bounded.
template <class Visit>
void InputFile::read_pieces(ElementRun run, Visit visit) const {
  const std::size_t size = conversion_.source().type.size;
  const auto batch = static_cast<Index>(std::max<std::size_t>(1, (std::size_t{1} << 18) / size));
  std::vector<std::byte> buffer;
  for (Index done = 0; done < run.count; done += batch) {
    const ElementRun piece{run.first + done, std::min(batch, run.count - done)};
    buffer.resize(piece.count * size);
    file_->read_at(conversion_.source().data_offset + piece.first * size, buffer);
    visit(buffer.data(), piece);
  }
}

void InputFile::load_rows(const HostArray& array) const {
  const auto size = static_cast<Index>(conversion_.source().type.size);
  for (const ElementRun run : array.paged_part()) {
    if (conversion_.is_plain_copy()) {
      file_->read_at(conversion_.source().data_offset + run.first * size, array.bytes(run));
    } else {
      read_pieces(run, [&](const std::byte* cells, ElementRun piece) {
        conversion_.apply(cells, size, piece, array.at(piece.first));
      });
    }
  }
}

void InputFile::load_columns(const HostArray& array) const {
  const std::vector<Index>& extents = shape();
  const Index count = element_count(extents);
  if (count == 0) return;
  std::vector<Index> strides(extents.size(), 1);
  for (std::size_t axis = extents.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * extents[axis];

  std::vector<Index> coordinates(extents.size());
  Index element = 0;
  const auto size = static_cast<Index>(conversion_.source().type.size);
  read_pieces({0, count}, [&](const std::byte* cells, ElementRun piece) {
    for (Index i = 0; i < piece.count; ++i) {
      if (array.holds(element)) conversion_.apply(cells + i * size, size, {piece.first + i, 1}, array.at(element));
      for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        element += strides[axis];
        if (++coordinates[axis] < extents[axis]) break;
        coordinates[axis] = 0;
        element -= strides[axis] * extents[axis];
      }
    }
  });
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
