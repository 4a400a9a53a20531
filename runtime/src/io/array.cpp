#include "io/array.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <fstream>

#include "model/errors.hpp"
#include "model/signature.hpp"

namespace cnc {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

}  // namespace

HostArray::HostArray(ElementType type, std::vector<Index> shape, std::vector<ElementRun> part)
    : type_(type), shape_(std::move(shape)), part_(std::move(part)), mapping_(nullptr, Unmap{0}) {
  const std::size_t size = element_count(shape_) * type_.size;
  std::size_t length = size + huge_page_bytes + page_bytes;
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw RunError(fmt::format("there is no room in memory for an array of {} bytes", size));
  mapping_ = {start, Unmap{length}};

  // A huge page is worth having only where all of it is used. This is advice: the kernel may decline it.
  madvise(start, length, MADV_NOHUGEPAGE);
  data_ = static_cast<std::byte*>(std::align(huge_page_bytes, size, start, length));
  for (const ElementRun run : paged_part()) {
    const std::size_t begin = (run.first * type_.size + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
    const std::size_t end = (run.first + run.count) * type_.size / huge_page_bytes * huge_page_bytes;
    if (begin < end) madvise(data_ + begin, end - begin, MADV_HUGEPAGE);
  }
}

void HostArray::Unmap::operator()(void* mapping) const { munmap(mapping, length); }

bool HostArray::holds(Index element) const {
  const auto after = std::ranges::upper_bound(part_, element, {}, &ElementRun::first);
  return after != part_.begin() && element < std::prev(after)->first + std::prev(after)->count;
}

std::size_t HostArray::part_bytes() const {
  std::size_t total = 0;
  for (const ElementRun run : paged_part()) total += bytes(run).size();
  return total;
}

std::vector<ElementRun> HostArray::paged_part() const {
  std::vector<ElementRun> joined;
  for (const ElementRun run : part_) {
    if (!joined.empty() && (run.first - joined.back().first - joined.back().count) * type_.size < page_bytes) {
      joined.back().count = run.first + run.count - joined.back().first;
    } else if (run.count > 0) {
      joined.push_back(run);
    }
  }
  return joined;
}

void HostArray::touch() const {
  for (const ElementRun run : paged_part()) {
    const std::span<std::byte> memory = bytes(run);
    for (std::size_t offset = 0; offset < memory.size(); offset += page_bytes) memory[offset] = std::byte{0};
    memory.back() = std::byte{0};
  }
}

std::string HostArray::position(Index element) const {
  std::vector<Index> coordinates(shape_.size());
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    coordinates[axis] = element % shape_[axis];
    element /= shape_[axis];
  }
  return fmt::format("[{}]", fmt::join(coordinates, ", "));
}

std::size_t memory_limit() {
  struct sysinfo machine{};
  sysinfo(&machine);
  std::size_t memory = machine.totalram * machine.mem_unit;
  if (std::size_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
    memory = std::min(memory, container);
  return memory + machine.totalswap * machine.mem_unit;
}

}  // namespace cnc
