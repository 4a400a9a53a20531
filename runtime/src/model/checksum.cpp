#include "model/checksum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace cnc {
namespace {

using Word = std::uint32_t;

constexpr std::size_t block_words = 1024;

// The output function of SplitMix64, made odd so that no product with it loses a bit.
constexpr std::uint64_t key_of(std::uint64_t number) {
  number = (number + 1) * 0x9e3779b97f4a7c15U;
  number = (number ^ (number >> 30U)) * 0xbf58476d1ce4e5b9U;
  number = (number ^ (number >> 27U)) * 0x94d049bb133111ebU;
  return (number ^ (number >> 31U)) | 1U;
}

constexpr auto word_keys = [] {
  std::array<std::uint64_t, block_words> keys{};
  for (std::size_t word = 0; word < block_words; ++word) keys[word] = key_of(word);
  return keys;
}();

// The bytes lie within one block, and `offset` counts from its start.
std::uint64_t block_sum(std::size_t offset, std::span<const std::byte> bytes) {
  std::uint64_t sum = 0;
  std::size_t done = 0;
  const auto add_byte = [&] {
    const std::size_t place = offset + done;
    sum +=
        word_keys[place / sizeof(Word)] * (std::to_integer<std::uint64_t>(bytes[done++]) << 8 * (place % sizeof(Word)));
  };
  while (done < bytes.size() && (offset + done) % sizeof(Word) != 0) add_byte();
  for (std::size_t key = (offset + done) / sizeof(Word); done + sizeof(Word) <= bytes.size(); done += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &bytes[done], sizeof word);
    sum += word_keys[key++] * word;
  }
  while (done < bytes.size()) add_byte();
  return sum;
}

}  // namespace

std::uint64_t checksum(std::size_t offset, std::span<const std::byte> bytes) {
  constexpr std::size_t block_bytes = block_words * sizeof(Word);
  std::uint64_t sum = 0;
  while (!bytes.empty()) {
    const std::size_t length = std::min(bytes.size(), block_bytes - offset % block_bytes);
    sum += key_of(block_words + offset / block_bytes) * block_sum(offset % block_bytes, bytes.first(length));
    bytes = bytes.subspan(length);
    offset += length;
  }
  return sum;
}

std::string checksum_text(std::uint64_t sum) { return fmt::format("{:016x}", sum); }

}  // namespace cnc
