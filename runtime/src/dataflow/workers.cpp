#include "dataflow/workers.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <chrono>
#include <thread>

namespace cnc {

void run_workers(int count, const std::function<void(int worker)>& work) {
  if (count == 1) {
    work(0);
    return;
  }
  std::optional<tbb::global_control> more_threads;
  if (count > tbb::this_task_arena::max_concurrency())
    more_threads.emplace(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(count).execute([&] {
    tbb::task_group others;
    for (int worker = 1; worker < count; ++worker) others.run([&work, worker] { work(worker); });
    work(0);
    others.wait();
  });
}

void rest(int idle_rounds) {
  constexpr int yielding_rounds = 2000;
  if (idle_rounds < yielding_rounds) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

std::optional<std::string> failure_of(const std::function<void()>& work, Pool& pool) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    return pool.shortage().text();
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an `else` value threw something that is not a std::exception";
  }
  return std::nullopt;
}

}  // namespace cnc
