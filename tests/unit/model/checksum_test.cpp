#include "model/checksum.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace cnc {
namespace {

std::vector<std::byte> counting_bytes() {
  std::vector<std::byte> bytes(10'001);
  for (std::size_t place = 0; place < bytes.size(); ++place) bytes[place] = static_cast<std::byte>(place % 251);
  return bytes;
}

// The value follows from the definition in docs/checkpoint-format.md.
TEST(Checksum, ItIsTheOneThatCheckpointsHold) {
  EXPECT_EQ(checksum_text(checksum(0, counting_bytes())), "ddd4a932abcdff37");
}

TEST(Checksum, PartsAddUpAndEveryChangedBitShows) {
  std::vector<std::byte> bytes = counting_bytes();
  const std::uint64_t whole = checksum(0, bytes);
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const std::size_t cut = random() % bytes.size();
    EXPECT_EQ(checksum(0, std::span(bytes).first(cut)) + checksum(cut, std::span(bytes).subspan(cut)), whole);
    const std::byte bit = std::byte{1} << (random() % 8);
    bytes[cut] ^= bit;
    EXPECT_NE(checksum(0, bytes), whole);
    bytes[cut] ^= bit;
  }
}

}  // namespace
}  // namespace cnc
