#include "storage/memory.hpp"

#include <gtest/gtest.h>

#include <map>
#include <thread>

namespace cnc {
namespace {

TEST(Pool, FreshPiecesOfTwoThreadsShareNoPage) {
  constexpr std::uintptr_t page = 4096;
  constexpr std::size_t bytes = 2048;
  Pool pool;
  std::vector<Memory> pieces;
  std::map<std::uintptr_t, int> owners;
  const auto allocate = [&](int thread) {
    const auto start = reinterpret_cast<std::uintptr_t>(pieces.emplace_back(pool.allocate(bytes)).data());
    for (const std::uintptr_t byte : {start, start + bytes - 1})
      EXPECT_EQ(owners.emplace(byte / page, thread).first->second, thread);
  };
  const Pool::ThreadCache cache(pool);
  for (int round = 0; round < 40; ++round) {
    allocate(0);
    std::thread([&] {
      const Pool::ThreadCache other(pool);
      allocate(1);
    }).join();
  }
  EXPECT_LT(pool.live_bytes(), std::ssize(pieces) * 2 * Index{bytes});
}

}  // namespace
}  // namespace cnc
