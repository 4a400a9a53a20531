// Runs a kernel's thread blocks on the host: blocks in a random order, and threads in another between any two barriers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace test_device {

constexpr unsigned block_size = 256;
constexpr std::size_t shared_capacity = 228 << 10;

struct Index3 {
  unsigned x = 0;
};

// What the running thread sees.
struct ThreadState {
  Index3 thread;
  Index3 block;
  Index3 grid;
  const bool* (*barrier)(bool vote) = nullptr;  // Returns every thread's vote.
  void (*exit)() = nullptr;                     // Later barriers of its block count it as a vote against.
};

// What a library of kernels exports for each.
struct Kernel {
  void (*run)(void** arguments) = nullptr;
  std::size_t argument_sizes[4] = {};  // Zero after the last.
  const ThreadState** state = nullptr;
  std::byte* shared = nullptr;
};

// Ends the process if threads miss a barrier or write past their shared memory.
void run_blocks(const Kernel& kernel, unsigned blocks, std::size_t shared_bytes, void** arguments, std::uint64_t seed);

}  // namespace test_device
