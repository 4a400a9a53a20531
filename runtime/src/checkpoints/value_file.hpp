// One rank's kept values in a file. docs/checkpoint-format.md describes it.
#pragma once

#include "checkpoints/manifest.hpp"
#include "io/file.hpp"
#include "runs/kept_values.hpp"

namespace cnc {

ValueFile write_values(const KeptValues& values, const File& file);

// Throws RunError, and adds nothing, unless the file is as it was written.
void read_values(const File& file, const ValueFile& expected, KeptValues& values);

// Of so many bytes from `offset` on.
std::uint64_t file_checksum(const File& file, std::size_t offset, std::size_t bytes);

}  // namespace cnc
