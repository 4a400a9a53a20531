// From generated C++ to a program.
#pragma once

#include <string>
#include <vector>

#include "driver/cache.hpp"

namespace cncc::driver {

struct CppProgram {
  std::string name;
  std::string text;
  std::vector<fs::path> source_folders;   // Searched first, for `#include "x.hpp"`.
  std::vector<fs::path> include_folders;  // From -I.
  std::vector<std::string> links;         // Each a pkg-config package, or else a library.
  Words options;                          // For the compiler and the linker.
};

// What `link` lines need.
struct LibraryOptions {
  Words compile;
  Words link;
  std::vector<fs::path> descriptions;  // The .pc files that they came from.
};

LibraryOptions find_libraries(const std::vector<std::string>& links);

// The words of CXX, or else the compiler that built cncc.
Words cpp_compiler();

// The C++ compiler and its options, from CXX and CXXFLAGS. Failures are cnc::RunErrors.
class Toolchain {
 public:
  explicit Toolchain(bool fast_math, bool for_debugger = false);

  // All that decides what program a text becomes, other than the files that the compiler and the linker read.
  [[nodiscard]] Words identity() const;

  // Returns the cached program, after building it if need be. The compiler's errors go to standard error, and its
  // warnings, in colour, to the entry.
  [[nodiscard]] CacheEntry build(const CppProgram& source, const Cache& cache) const;

  // Only looks for errors and warnings, and prints both.
  void check(const CppProgram& source) const;

 private:
  [[noreturn]] void fail(const CppProgram& source, std::string_view work, const std::string& messages) const;

  Words compiler_;
  Words options_;
};

// The files that would hide `found` if they appeared: its name below each of the folders that might be searched.
std::vector<fs::path> rival_paths(const fs::path& found, const std::vector<fs::path>& folders);

}  // namespace cncc::driver
