// A checksum whose parts add up, so that ranks can each sum the bytes that they have, cut anywhere and in any order.
// docs/checkpoint-format.md defines it. It guards against damage, and not against an attacker.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace cnc {

// Of the bytes that lie from `offset` on.
std::uint64_t checksum(std::size_t offset, std::span<const std::byte> bytes);

std::string checksum_text(std::uint64_t sum);

}  // namespace cnc
