// The HDF5 library, with handles that close themselves and failures that throw.
#pragma once

#include <hdf5.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cnc/types.hpp"
#include "io/late_library.hpp"

// HDF5's constants call these to start the library, which `hdf5::library` has done.
#undef H5CHECK
#undef H5OPEN
#define H5CHECK
#define H5OPEN

// A macro's argument is expanded first, so a name that HDF5 maps to a numbered version finds that version.
#define CNC_HDF5(name) CNC_LATE_SYMBOL(cnc::hdf5::library(), name)

namespace cnc::hdf5 {

const LateLibrary& library();

// Throws std::runtime_error, with HDF5's reason for the call that just failed.
[[noreturn]] void fail();

template <class Result>
Result checked(Result result) {
  if (result < 0) fail();
  return result;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) CNC_HDF5(H5Idec_ref)(id_);
  }

  operator hid_t() const { return id_; }

  // For what was written: closing it may fail, when the disk is full.
  void close() { checked(CNC_HDF5(H5Idec_ref)(std::exchange(id_, -1))); }

 private:
  hid_t id_;
};

// Opens a file to read.
Handle open_file(const std::string& path);

// The names along a path: `/a//b` has a and b.
std::vector<std::string> path_parts(const std::string& path);

// Whether each name along the path exists.
bool has_path(hid_t file, const std::string& path);

bool is_set(hid_t object);
std::vector<Index> shape_of(hid_t set);
Handle space_of(const std::vector<Index>& shape);

// Throws if NetCDF's attributes say that the stored numbers stand for others.
void check_unscaled(hid_t set);

}  // namespace cnc::hdf5
