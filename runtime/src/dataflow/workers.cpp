#include "dataflow/workers.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <thread>

#include "dataflow/seats.hpp"
#include "dataflow/topology.hpp"

namespace cnc {
namespace {

// Both sides call this where oneTBB hands work over. That library orders them too, but out of a thread sanitizer's
// sight.
void show_order() {
  static std::atomic<unsigned> handovers = 0;
  handovers.fetch_add(1, std::memory_order_acq_rel);
}

// One for each memory node, whose threads oneTBB keeps there. The first has a place for the calling thread.
struct Arenas {
  explicit Arenas(int count) : workers(count), topology(count) {
    for (const Topology::Node& node : topology.nodes()) {
      if (node.id < 0) {
        of_node.emplace_back(count);
      } else {
        of_node.emplace_back(tbb::task_arena::constraints(node.id, node.workers), node.first == 0 ? 1 : 0);
      }
    }
  }

  int workers;
  Topology topology;
  std::deque<tbb::task_arena> of_node;
};

}  // namespace

void run_workers(int count, const std::function<void(int worker)>& work) {
  if (count == 1) {
    work(0);
    return;
  }
  std::optional<tbb::global_control> more_threads;
  if (count > tbb::this_task_arena::max_concurrency())
    more_threads.emplace(tbb::global_control::max_allowed_parallelism, count);
  // Making arenas costs more than a small run, so a thread keeps its last ones. A nested run must not share them: while
  // waiting there, this thread could take up an outer worker's task, which ends only when the outer run does.
  thread_local std::unique_ptr<Arenas> idle_arenas;
  std::unique_ptr<Arenas> arenas = std::move(idle_arenas);
  if (!arenas || arenas->workers != count) arenas = std::make_unique<Arenas>(count);
  const std::vector<Topology::Node>& nodes = arenas->topology.nodes();
  std::deque<tbb::task_group> groups(nodes.size());
  Seats seats;
  const auto start = [&](std::size_t node) {
    for (int worker = std::max(nodes[node].first, 1); worker < nodes[node].first + nodes[node].workers; ++worker) {
      tbb::task_handle task = groups[node].defer([&work, &seats, worker] {
        show_order();
        seats.take();
        work(worker);
        show_order();
      });
      show_order();
      groups[node].run(std::move(task));
    }
  };
  for (std::size_t node = 1; node < nodes.size(); ++node) arenas->of_node[node].execute([&] { start(node); });
  arenas->of_node[0].execute([&] {
    seats.take();
    start(0);
    std::this_thread::yield();  // A worker that was put on this processor can then leave it.
    work(0);
    groups[0].wait();
  });
  for (std::size_t node = 1; node < nodes.size(); ++node) arenas->of_node[node].execute([&] { groups[node].wait(); });
  show_order();
  idle_arenas = std::move(arenas);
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

#ifdef __SANITIZE_THREAD__
// oneTBB's own task objects, and the order of Open MPI's locks. Neither hides an access by cncc's code.
extern "C" const char* __tsan_default_suppressions() {
  return "race_top:include/oneapi/tbb/\ndeadlock:mca_\ndeadlock:libopen-pal\n";
}
#endif
