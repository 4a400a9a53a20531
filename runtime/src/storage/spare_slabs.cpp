#include "storage/spare_slabs.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace cnc {
namespace {

thread_local SpareSlabs* offered_slabs = nullptr;

}  // namespace

SpareSlabs::Offer::Offer(SpareSlabs& slabs) { offered_slabs = &slabs; }
SpareSlabs::Offer::~Offer() { offered_slabs = nullptr; }

SpareSlabs* SpareSlabs::accept_offer() { return std::exchange(offered_slabs, nullptr); }

void* SpareSlabs::take(std::size_t bytes) {
  const auto found = std::ranges::find(slabs_, bytes, &Slabs::value_type::second);
  if (found == slabs_.end()) {
    replace({}, 0);
    return nullptr;
  }
  void* const start = found->first;
  slabs_.erase(found);
  return start;
}

void SpareSlabs::replace(Slabs slabs, std::size_t touched) {
  for (const auto& [start, bytes] : std::exchange(slabs_, std::move(slabs))) munmap(start, bytes);
  touched_ = touched;
}

}  // namespace cnc
