#include "dataflow/workers.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <chrono>
#include <memory>
#include <thread>

#include "dataflow/seats.hpp"

namespace cnc {

void run_workers(int count, const std::function<void(int worker)>& work) {
  if (count == 1) {
    work(0);
    return;
  }
  std::optional<tbb::global_control> more_threads;
  if (count > tbb::this_task_arena::max_concurrency())
    more_threads.emplace(tbb::global_control::max_allowed_parallelism, count);
  // Making an arena costs more than a small run, so a thread keeps its last one. A nested run must not share it: while
  // waiting there, this thread could take up an outer worker's task, which ends only when the outer run does.
  thread_local std::unique_ptr<tbb::task_arena> idle_arena;
  std::unique_ptr<tbb::task_arena> arena = std::move(idle_arena);
  if (!arena || arena->max_concurrency() != count) arena = std::make_unique<tbb::task_arena>(count);
  Seats seats;
  seats.take();
  arena->execute([&] {
    tbb::task_group others;
    for (int worker = 1; worker < count; ++worker) {
      others.run([&work, &seats, worker] {
        seats.take();
        work(worker);
      });
    }
    std::this_thread::yield();  // A worker that was put on this processor can then leave it.
    work(0);
    others.wait();
  });
  idle_arena = std::move(arena);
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
