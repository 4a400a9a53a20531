#include "phases/crew.hpp"

#include <algorithm>

#include "dataflow/library_threads.hpp"
#include "dataflow/workers.hpp"

namespace cnc {
namespace {

// The wait is often shorter than a system call.
void wait_until(const auto& ready) {
  constexpr int spinning_rounds = 20000;
  for (int round = 0; !ready(); round = std::min(round + 1, 2 * spinning_rounds)) {
    if (round >= spinning_rounds) rest(round - spinning_rounds);
  }
}

}  // namespace

void Crew::stand_by(const std::function<void()>& lead) {
  const SerialLibraries outermost;  // Some of their settings are the whole process's.
  std::exception_ptr failure;
  run_workers(size(), [&](int worker) {
    const SerialLibraries serial;
    const Pool::ThreadCache cache(pool_);
    if (worker > 0) {
      serve(worker);
      return;
    }
    try {
      lead();
    } catch (...) {
      failure = std::current_exception();
    }
    open_job_ = dismissed;
  });
  if (failure) std::rethrow_exception(failure);
}

void Crew::run(Index count, const Task& task) {
  if (count == 1 || size() == 1) {
    for (Index next = 0; next < count; ++next) task(0, next);
    return;
  }
  task_ = &task;
  for (int worker = 0; worker < size(); ++worker) {
    lanes_[worker].next.store(ceil_div(count * worker, size()), std::memory_order_relaxed);
    lanes_[worker].end = ceil_div(count * (worker + 1), size());
  }
  open_job_.store(++jobs_, std::memory_order_release);
  take_tasks(0);
  open_job_ = closed;
  for (const Lane& lane : lanes_) wait_until([&] { return !lane.working; });
  if (first_failed_ != none_failed) std::rethrow_exception(failure_);
}

// A worker says that it works before it checks that the job is open, and the leader closes the job before it asks who
// works. So no worker can be in a job that the leader has left.
void Crew::serve(int worker) {
  for (Index last = closed, job = closed;; last = job) {
    wait_until([&] {
      job = open_job_.load(std::memory_order_relaxed);
      return job != closed && job != last;
    });
    if (job == dismissed) return;
    lanes_[worker].working = true;
    if (open_job_ == job) take_tasks(worker);
    lanes_[worker].working.store(false, std::memory_order_release);
  }
}

void Crew::take_tasks(int worker) {
  for (int offset = 0; offset < size(); ++offset) {
    Lane& lane = lanes_[(worker + offset) % size()];
    while (lane.next.load(std::memory_order_relaxed) <
           std::min(lane.end, first_failed_.load(std::memory_order_relaxed))) {
      if (const Index task = lane.next.fetch_add(1, std::memory_order_relaxed); task < lane.end) attempt(worker, task);
    }
  }
}

// Earlier tasks still run after a failure, so that the error is the same in every run.
void Crew::attempt(int worker, Index task) {
  try {
    (*task_)(worker, task);
  } catch (...) {
    const std::scoped_lock lock(failure_mutex_);
    if (task > first_failed_) return;
    failure_ = std::current_exception();
    first_failed_ = task;
  }
}

}  // namespace cnc
