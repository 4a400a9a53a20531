#include "trap/findings.hpp"

#include <algorithm>

#include "model/errors.hpp"
#include "mpi/check.hpp"

namespace cnc::trap {

void Search::end() const { throw RunError("the search for the first NaN has ended"); }

Findings::Key Findings::key_of(const Site& site) {
  Key key;
  key.fill(INT64_MIN);
  key.front() = static_cast<Index>(site.kind);
  std::ranges::copy(site.tag, key.begin() + 1);
  key.back() = site.number;
  return key;
}

bool Findings::would_keep(const Site& site) const {
  const std::scoped_lock lock(mutex_);
  return key_of(site) < least_;
}

void Findings::keep(const Site& site, std::string text) {
  const std::scoped_lock lock(mutex_);
  if (!has_finding()) {
    const Clock::time_point now = Clock::now();
    due_ = now + std::max<Clock::duration>(std::chrono::seconds(1), (now - start_) / 4);
  }
  if (const Key key = key_of(site); key < least_) {
    least_ = key;
    text_ = std::move(text);
  }
  has_finding_ = true;
}

void Findings::end_if_due() const {
  constexpr unsigned steps_per_look = 16;  // The clock costs more than a light step.
  thread_local unsigned steps = 0;
  if (++steps % steps_per_look == 0 && Clock::now() > due_.load(std::memory_order_relaxed)) end();
}

void Findings::throw_least() const {
  if (world_ == nullptr) {
    if (has_finding()) throw RunError(text_);
    return;
  }
  std::vector<Key> all(world_->size());
  constexpr int count = std::tuple_size_v<Key>;
  check_mpi(MPI_Allgather(least_.data(), count, MPI_INT64_T, all.data(), count, MPI_INT64_T, world_->handle()));
  const auto least = std::ranges::min_element(all);
  if (least->front() != INT64_MAX) throw RunError(world_->broadcast(text_, static_cast<int>(least - all.begin())));
}

}  // namespace cnc::trap
