// The memory of a pool that has ended, kept for the next one. The segments of a run each have a pool, and fresh pages
// can cost more than all the steps of a segment.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace cnc {

class SpareSlabs {
 public:
  using Slabs = std::vector<std::pair<void*, std::size_t>>;

  SpareSlabs() = default;
  ~SpareSlabs() { replace({}, 0); }
  SpareSlabs(const SpareSlabs&) = delete;
  SpareSlabs& operator=(const SpareSlabs&) = delete;

  // While it lives, the next pool that this thread makes takes its slabs from these, and leaves them here.
  class Offer {
   public:
    explicit Offer(SpareSlabs& slabs);
    ~Offer();
    Offer(const Offer&) = delete;
    Offer& operator=(const Offer&) = delete;
  };

  // Null if there is no offer.
  static SpareSlabs* accept_offer();

  // Null if there is none of that size. A pool that asks for other sizes has no use for the rest, so they are freed.
  void* take(std::size_t bytes);

  // `touched` is how many of their bytes have been used.
  void replace(Slabs slabs, std::size_t touched);
  [[nodiscard]] std::size_t touched() const { return touched_; }

 private:
  Slabs slabs_;
  std::size_t touched_ = 0;
};

}  // namespace cnc
