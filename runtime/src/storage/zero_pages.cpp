#include "storage/zero_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace cnc {

ZeroPages::ZeroPages(double bytes) {
  const auto length = static_cast<std::size_t>(std::clamp(bytes, 1.0, 0x1p62));
  void* const start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, length, MADV_NOHUGEPAGE);  // All pages that are only read are then one, which stays in the cache.
  start_ = {static_cast<std::byte*>(start), Unmap{length}};
}

void ZeroPages::Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

}  // namespace cnc
