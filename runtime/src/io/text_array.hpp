// Arrays of numbers with up to two axes, in .csv and .txt files.
#pragma once

#include "io/file.hpp"
#include "io/named_array.hpp"
#include "io/npy.hpp"

namespace cnc {

// Throws RunError unless text can hold such an array.
void check_fits_text(const std::string& path, ElementType type, std::size_t axes);

// Returns the numbers as a .npy file in memory, of the wanted type. Throws RunError, with the line at fault.
File read_text_array(const File& file, ElementType wanted, std::size_t axes);

// One line for each row, with every number in the fewest digits that read back the same.
void write_text_array(const NamedArray& array, char separator, const File& file);

}  // namespace cnc
