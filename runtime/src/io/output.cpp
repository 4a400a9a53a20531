#include "io/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "io/element.hpp"
#include "io/npy.hpp"
#include "model/signature.hpp"

namespace cnc {
namespace {

// Prints as NumPy does: a large array shows only both ends of each axis.
class ArrayPrinter {
 public:
  explicit ArrayPrinter(const HostArray& array) : array_(array), shortened_(element_count(array.shape()) > most_shown) {
    collect(0, 0);
  }

  [[nodiscard]] bool shortened() const { return shortened_; }

  // The bytes of the shown cells, zero where another rank holds them.
  [[nodiscard]] std::string own_cells() const {
    const std::size_t size = array_.type().size;
    std::string bytes(shown_.size() * size, '\0');
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      if (array_.holds(shown_[i])) std::memcpy(&bytes[i * size], array_.at(shown_[i]), size);
    }
    return bytes;
  }

  std::string text(const std::string& cells) {
    const auto bytes = std::as_bytes(std::span(cells));
    for (std::size_t offset = 0; offset < bytes.size(); offset += array_.type().size) {
      texts_.push_back(element_text(array_.type(), &bytes[offset]));
      if (array_.shape().size() > 1) width_ = std::max(width_, texts_.back().size());
    }
    return block(0);
  }

 private:
  static constexpr Index most_shown = 1000;
  static constexpr Index edge = 3;
  static constexpr Index gap = -1;

  [[nodiscard]] std::vector<Index> shown_along(std::size_t axis) const {
    const Index extent = array_.shape()[axis];
    std::vector<Index> coordinates;
    for (Index i = 0; i < extent; ++i) {
      if (shortened_ && extent > 2 * edge && i == edge) {
        coordinates.push_back(gap);
        i = extent - edge;
      }
      coordinates.push_back(i);
    }
    return coordinates;
  }

  void collect(std::size_t axis, Index element) {
    if (axis == array_.shape().size()) {
      shown_.push_back(element);
      return;
    }
    for (const Index i : shown_along(axis)) {
      if (i != gap) collect(axis + 1, element * array_.shape()[axis] + i);
    }
  }

  std::string block(std::size_t axis) {
    const std::size_t axes = array_.shape().size();
    if (axis == axes) return fmt::format("{:>{}}", texts_[next_++], width_);
    std::vector<std::string> parts;
    for (const Index i : shown_along(axis)) parts.push_back(i == gap ? "..." : block(axis + 1));
    const std::string separator =
        axis + 1 == axes ? ", " : "," + std::string(axes - axis - 1, '\n') + std::string(axis + 1, ' ');
    return fmt::format("[{}]", fmt::join(parts, separator));
  }

  const HostArray& array_;
  bool shortened_;
  std::vector<Index> shown_;
  std::vector<std::string> texts_;
  std::size_t width_ = 0;
  std::size_t next_ = 0;
};

auto writing(bool is_sole_writer) { return is_sole_writer ? &File::write_at : &File::write_locked_at; }

}  // namespace

void write_npy_part(const HostArray& array, const File& file, bool with_header, std::size_t header_bytes) {
  const std::string header = npy_header(array.type(), array.shape(), header_bytes);
  Index held = 0;
  for (const ElementRun run : array.part()) held += run.count;
  const bool is_sole_writer = with_header && held == element_count(array.shape());
  if (with_header) (file.*writing(is_sole_writer))(0, std::as_bytes(std::span(header)));
  write_part(array, file, header.size(), is_sole_writer);
}

void write_part(const HostArray& array, const File& file, std::size_t header_bytes, bool is_sole_writer) {
  for (const ElementRun run : array.part())
    (file.*writing(is_sole_writer))(header_bytes + run.first * array.type().size, array.bytes(run));
}

std::string printed_array(const std::string& name, const HostArray& array, const Communicator* world) {
  if (element_count(array.shape()) == 0) return fmt::format("{} = []\n", name);

  ArrayPrinter printer(array);
  std::string cells = printer.own_cells();
  if (world != nullptr) {
    for (const std::string& other : world->gather(cells))
      std::ranges::transform(cells, other, cells.begin(), std::bit_or());
  }
  std::string text = fmt::format("{} ={}{}\n", name, array.shape().size() > 1 ? '\n' : ' ', printer.text(cells));
  if (printer.shortened()) {
    text += fmt::format("shape {}; --out {}=FILE.npy saves all of it\n", shape_text(array.shape()), name);
  }
  return text;
}

}  // namespace cnc
