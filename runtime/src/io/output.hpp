// Writing and printing an output array, of which each rank holds a part.
#pragma once

#include <string>

#include "io/array.hpp"
#include "io/file.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

// Writes this rank's part at its place in a .npy file. One rank must also write the header, of at least that length.
void write_npy_part(const HostArray& array, const File& file, bool with_header, std::size_t header_bytes = 0);

// The same without a header, after one of exactly that length.
void write_part(const HostArray& array, const File& file, std::size_t header_bytes, bool is_sole_writer);

// Collective; `world` is null on one rank. Rank 0 gets `name = ...` and a newline, shortened if the array is large.
std::string printed_array(const std::string& name, const HostArray& array, const Communicator* world);

}  // namespace cnc
