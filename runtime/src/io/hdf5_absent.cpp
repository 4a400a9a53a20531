// Takes the place of the other hdf5_*.cpp in a build without HDF5.
#include <fmt/format.h>

#include "io/hdf5.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

[[noreturn]] void refuse_hdf5(const std::string& file) {
  throw RunError(fmt::format(
      "'{}' needs HDF5, and cncc was built without it; install it (libhdf5-dev on Debian) and build cncc again", file));
}

}  // namespace

std::unique_ptr<Hdf5Input> open_hdf5_input(const ArrayPath& path, ElementType /*wanted*/) { refuse_hdf5(path.file); }

void check_hdf5_writable(const std::string& file, std::span<const NamedArray> /*arrays*/) { refuse_hdf5(file); }

void write_hdf5_copy(const std::string& file, const std::string& /*copy*/, std::span<const NamedArray> /*arrays*/) {
  refuse_hdf5(file);
}

}  // namespace cnc
