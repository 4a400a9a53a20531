#undef _FORTIFY_SOURCE  // It forbids jumps between stacks.

#include "thread_blocks.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace test_device {
namespace {

enum class Stop { none, barrier, end, exit };

constexpr std::size_t stack_bytes = 128 << 10;
constexpr std::byte poison{0xA5};

// Each thread is a fiber. After its first start it is entered by _longjmp, which makes no system call.
struct Fiber {
  std::jmp_buf context;
  std::jmp_buf outside_kernel;
  bool started = false;
  Stop stop = Stop::none;
};

std::array<Fiber, block_size> fibers;
std::jmp_buf scheduler;
ThreadState running;
const Kernel* current_kernel = nullptr;
void** current_arguments = nullptr;
std::array<bool, block_size> votes_cast;
std::array<bool, block_size> votes_counted;

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "test device: %s\n", fault);
  std::abort();
}

void stop_thread(Stop why) {
  Fiber& fiber = fibers[running.thread.x];
  fiber.stop = why;
  if (_setjmp(fiber.context) == 0) _longjmp(scheduler, 1);
}

void fiber_main() {
  if (_setjmp(fibers[running.thread.x].outside_kernel) != 0) stop_thread(Stop::exit);
  for (;; stop_thread(Stop::end)) current_kernel->run(current_arguments);
}

Stop resume(unsigned thread) {
  running.thread.x = thread;
  if (_setjmp(scheduler) != 0) return fibers[running.thread.x].stop;
  Fiber& fiber = fibers[running.thread.x];
  if (fiber.started) _longjmp(fiber.context, 1);
  fiber.started = true;
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = {.ss_sp = std::malloc(stack_bytes), .ss_size = stack_bytes};
  makecontext(&start, fiber_main, 0);
  setcontext(&start);
  std::abort();
}

void run_block(std::minstd_rand& random) {
  std::array<unsigned, block_size> order;
  std::iota(order.begin(), order.end(), 0U);
  std::array<bool, block_size> has_left{};
  for (Stop all = Stop::barrier; all == Stop::barrier; votes_counted = votes_cast) {
    std::ranges::shuffle(order, random);
    all = Stop::none;
    for (const unsigned thread : order) {
      const Stop stop = has_left[thread] ? Stop::exit : resume(thread);
      if (stop == Stop::exit) {
        has_left[thread] = true;
        votes_cast[thread] = false;
        continue;
      }
      require(all == Stop::none || all == stop, "only some threads of a block reached a barrier");
      all = stop;
    }
  }
}

}  // namespace

void run_blocks(const Kernel& kernel, unsigned blocks, std::size_t shared_bytes, void** arguments, std::uint64_t seed) {
  current_kernel = &kernel;
  current_arguments = arguments;
  *kernel.state = &running;
  running.grid.x = blocks;
  running.exit = [] { _longjmp(fibers[running.thread.x].outside_kernel, 1); };
  running.barrier = [](bool vote) -> const bool* {
    votes_cast[running.thread.x] = vote;
    stop_thread(Stop::barrier);
    return votes_counted.data();
  };

  std::minstd_rand random(seed);
  std::vector<unsigned> order(blocks);
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::shuffle(order, random);
  const std::span shared(kernel.shared, std::min(shared_bytes + 1024, shared_capacity));
  for (const unsigned block : order) {
    running.block.x = block;
    std::ranges::fill(shared, poison);
    run_block(random);
    require(std::ranges::all_of(shared.subspan(shared_bytes), [](std::byte each) { return each == poison; }),
            "a block wrote past its shared memory");
  }
}

}  // namespace test_device
