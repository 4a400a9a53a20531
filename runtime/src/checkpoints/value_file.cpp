#include "checkpoints/value_file.hpp"

#include <fmt/core.h>

#include <cstring>

#include "model/checksum.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

// A piece of this size is still in the cache when it is summed and written.
constexpr std::size_t piece_bytes = 512 << 10;

// Visits the cells in row-major order, in pieces that are small enough.
void for_each_piece(const StridedBox& cells, std::size_t cell_bytes, const StridedVisitor& visit) {
  if (packed_bytes(cells, cell_bytes) <= std::max(piece_bytes, cell_bytes)) {
    visit(cells);
    return;
  }
  int axis = 0;
  while (cells.count(axis) == 1) ++axis;
  const Index step = cells.step[axis];
  const Index slice_bytes = static_cast<Index>(packed_bytes(cells, cell_bytes)) / cells.count(axis);
  const Index length = step * std::max<Index>(1, static_cast<Index>(piece_bytes) / slice_bytes);
  for (Index first = cells.box.lo[axis]; first <= cells.box.hi[axis]; first += length) {
    StridedBox piece = cells;
    piece.set_axis(axis, first, std::min(first + length - 1, cells.box.hi[axis]), step);
    for_each_piece(piece, cell_bytes, visit);
  }
}

class Writer {
 public:
  explicit Writer(const File& file) : file_(file) {}

  void add(const KeptBlock& block) {
    add_number(std::ssize(block.item));
    std::ranges::copy(std::as_bytes(std::span(block.item)), room(block.item.size()));
    for (const Index number : {static_cast<Index>(block.cell_bytes()), Index{block.box.rank}, std::ssize(block.cells)})
      add_number(number);
    add_box(StridedBox(block.box));
    for (const StridedBox& cells : block.cells) add_box(cells);
    for (const StridedBox& cells : block.cells) {
      for_each_piece(cells, block.cell_bytes(), [&](const StridedBox& piece) {
        pack_cells(room(packed_bytes(piece, block.cell_bytes())), block.view(), piece, block.cell_bytes());
      });
    }
  }

  ValueFile finish() {
    flush();
    return {written_, checksum_text(sum_)};
  }

 private:
  void flush() {
    const std::span<const std::byte> bytes(buffer_.data(), std::exchange(used_, 0));
    sum_ += checksum(written_, bytes);
    file_.write_at(written_, bytes);
    written_ += bytes.size();
  }

  std::byte* room(std::size_t bytes) {
    if (used_ + bytes > buffer_.size()) flush();
    if (bytes > buffer_.size()) buffer_.resize(bytes);
    return &buffer_[std::exchange(used_, used_ + bytes)];
  }

  void add_number(Index number) { std::memcpy(room(sizeof number), &number, sizeof number); }

  void add_box(const StridedBox& cells) {
    for (int axis = 0; axis < cells.box.rank; ++axis) {
      for (const Index number : {cells.box.lo[axis], cells.box.hi[axis], cells.step[axis]}) add_number(number);
    }
  }

  const File& file_;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(piece_bytes);
  std::size_t used_ = 0;
  std::size_t written_ = 0;
  std::uint64_t sum_ = 0;
};

// It reads piece by piece, since a mapping of the file would count as memory a second time.
class Reader {
 public:
  explicit Reader(const File& file) : file_(file) {}

  [[nodiscard]] std::size_t position() const { return position_; }

  std::span<std::byte> take(std::size_t bytes) {
    buffer_.resize(bytes);
    file_.read_at(std::exchange(position_, position_ + bytes), buffer_);
    return buffer_;
  }

  KeptBlock take_block(KeptValues& values) {
    const std::span<const std::byte> name = take(take_number());
    std::string item(reinterpret_cast<const char*>(name.data()), name.size());
    const auto cell_bytes = static_cast<std::size_t>(take_number());
    const auto rank = static_cast<int>(take_number());
    std::vector<StridedBox> boxes(take_number());
    const Box around = take_box(rank).box;
    for (StridedBox& cells : boxes) cells = take_box(rank);
    KeptBlock block = values.make_block(std::move(item), cell_bytes, around, std::move(boxes));
    for (const StridedBox& cells : block.cells) {
      for_each_piece(cells, cell_bytes, [&](const StridedBox& piece) {
        unpack_cells(block.view(), take(packed_bytes(piece, cell_bytes)).data(), piece, cell_bytes);
      });
    }
    return block;
  }

 private:
  Index take_number() {
    Index number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  StridedBox take_box(int rank) {
    StridedBox cells(uniform_box(rank, 0, 0));
    for (int axis = 0; axis < rank; ++axis) {
      for (Index* number : {&cells.box.lo[axis], &cells.box.hi[axis], &cells.step[axis]}) *number = take_number();
    }
    return cells;
  }

  const File& file_;
  std::vector<std::byte> buffer_;
  std::size_t position_ = 0;
};

}  // namespace

ValueFile write_values(const KeptValues& values, const File& file) {
  Writer writer(file);
  for (const KeptBlock& block : values.blocks()) writer.add(block);
  return writer.finish();
}

void read_values(const File& file, const ValueFile& expected, KeptValues& values) {
  if (file.size() != expected.bytes) {
    throw RunError(
        fmt::format("'{}' is damaged: it has {} bytes, and had {}", file.label(), file.size(), expected.bytes));
  }
  if (checksum_text(file_checksum(file, 0, expected.bytes)) != expected.checksum)
    throw RunError(fmt::format("'{}' is damaged: its checksum is wrong", file.label()));
  for (Reader reader(file); reader.position() < expected.bytes;) values.add(reader.take_block(values));
}

std::uint64_t file_checksum(const File& file, std::size_t offset, std::size_t bytes) {
  std::vector<std::byte> buffer;
  std::uint64_t sum = 0;
  for (const std::size_t end = offset + bytes; offset < end; offset += buffer.size()) {
    buffer.resize(std::min(piece_bytes, end - offset));
    file.read_at(offset, buffer);
    sum += checksum(offset, buffer);
  }
  return sum;
}

}  // namespace cnc
