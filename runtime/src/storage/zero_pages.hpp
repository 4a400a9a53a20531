// Memory that starts as zeros, and of which only the pages that are written take room.
#pragma once

#include <cstddef>
#include <memory>

namespace cnc {

class ZeroPages {
 public:
  ZeroPages() = default;

  // Throws std::bad_alloc.
  explicit ZeroPages(double bytes);

  [[nodiscard]] std::byte* data() const { return start_.get(); }
  [[nodiscard]] double bytes() const { return start_ ? static_cast<double>(start_.get_deleter().bytes) : 0; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* start) const;
  };

  std::unique_ptr<std::byte, Unmap> start_{nullptr, Unmap{0}};
};

}  // namespace cnc
