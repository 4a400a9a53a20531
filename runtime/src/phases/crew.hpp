// oneTBB's threads as a team that one of them leads. Handing out a job takes well under a microsecond, and a worker
// begins each job with the same share of it, whose data its cache may still hold.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>
#include <vector>

#include "storage/memory.hpp"

namespace cnc {

class Crew {
 public:
  using Task = std::function<void(int worker, Index task)>;

  Crew(int workers, Pool& pool) : pool_(pool), lanes_(workers) {}

  [[nodiscard]] int size() const { return static_cast<int>(lanes_.size()); }

  // Calls `lead` on this thread, as worker 0, while the others stand by.
  void stand_by(const std::function<void()>& lead);

  // For the leader. Returns when tasks 0..count-1 have run, or throws what the first to fail in that order threw. The
  // leader can run them all, so it is safe however many threads oneTBB grants.
  void run(Index count, const Task& task);

 private:
  struct Lane {
    alignas(cache_line) std::atomic<Index> next = 0;  // Of its share of the tasks.
    Index end = 0;
    alignas(cache_line) std::atomic<bool> working = false;
  };

  static constexpr Index closed = 0;
  static constexpr Index dismissed = -1;
  static constexpr Index none_failed = std::numeric_limits<Index>::max();

  void serve(int worker);
  void take_tasks(int worker);
  void attempt(int worker, Index task);

  Pool& pool_;
  std::vector<Lane> lanes_;
  Index jobs_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  alignas(cache_line) std::atomic<Index> open_job_ = closed;
  const Task* task_ = nullptr;
  std::atomic<Index> first_failed_ = none_failed;
};

}  // namespace cnc
