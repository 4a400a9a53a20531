#include "io/hdf5_library.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <sstream>

#include "io/file.hpp"

namespace cnc::hdf5 {

const LateLibrary& library() {
  static const LateLibrary started = [] {
    const LateLibrary loaded(CNC_HDF5_LIBRARY);
    // Its handler would flush files again that could not be written.
    CNC_LATE_SYMBOL(loaded, H5dont_atexit)();
    CNC_LATE_SYMBOL(loaded, H5open)();
    CNC_LATE_SYMBOL(loaded, H5Eset_auto2)(H5E_DEFAULT, nullptr, nullptr);
    return loaded;
  }();
  return started;
}

void fail() {
  // The innermost errors come first, and say most. Those of the search for a filter's plugin do not name the filter.
  std::string reason;
  const auto keep_best = [](unsigned /*depth*/, const H5E_error2_t* error, void* result) -> herr_t {
    std::string& best = *static_cast<std::string*>(result);
    const std::string_view text = error->desc == nullptr ? "" : error->desc;
    if (best.empty() || text.starts_with("required filter")) best = text;
    return 0;
  };
  CNC_HDF5(H5Ewalk2)(H5E_DEFAULT, H5E_WALK_UPWARD, keep_best, &reason);
  if (reason.starts_with("unable to lock")) reason = "another program has it open for writing";
  if (reason == "file signature not found") reason = "it is not an HDF5 file";
  throw std::runtime_error(reason);
}

Handle open_file(const std::string& path) {
  const File file(path, O_RDONLY);
  if (std::array<char, 3> magic{}; file.size() >= magic.size()) {
    file.read_at(0, std::as_writable_bytes(std::span(magic)));
    if (magic == std::array{'C', 'D', 'F'})
      throw std::runtime_error("it is a classic NetCDF file; `nccopy -k nc4` converts it to NetCDF-4");
  }
  return Handle(CNC_HDF5(H5Fopen)(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

std::vector<std::string> path_parts(const std::string& path) {
  std::vector<std::string> parts;
  std::istringstream text(path);
  for (std::string part; std::getline(text, part, '/');) {
    if (!part.empty() && part != ".") parts.push_back(part);
  }
  return parts;
}

bool has_path(hid_t file, const std::string& path) {
  std::string start;
  for (const std::string& part : path_parts(path)) {
    start += "/" + part;
    if (CNC_HDF5(H5Lexists)(file, start.c_str(), H5P_DEFAULT) <= 0) return false;
  }
  return !start.empty();
}

bool is_set(hid_t object) { return CNC_HDF5(H5Iget_type)(object) == H5I_DATASET; }

std::vector<Index> shape_of(hid_t set) {
  const Handle space(CNC_HDF5(H5Dget_space)(set));
  if (CNC_HDF5(H5Sget_simple_extent_type)(space) == H5S_NULL) throw std::runtime_error("the set has no shape");
  std::vector<hsize_t> extents(checked(CNC_HDF5(H5Sget_simple_extent_ndims)(space)));
  checked(CNC_HDF5(H5Sget_simple_extent_dims)(space, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

Handle space_of(const std::vector<Index>& shape) {
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  return Handle(CNC_HDF5(H5Screate_simple)(static_cast<int>(extents.size()), extents.data(), nullptr));
}

void check_unscaled(hid_t set) {
  for (const auto& [name, neutral] : {std::pair{"scale_factor", 1.0}, {"add_offset", 0.0}}) {
    if (checked(CNC_HDF5(H5Aexists)(set, name)) == 0) continue;
    const Handle attribute(CNC_HDF5(H5Aopen)(set, name, H5P_DEFAULT));
    double value = 0;
    if (CNC_HDF5(H5Sget_simple_extent_npoints)(Handle(CNC_HDF5(H5Aget_space)(attribute))) == 1 &&
        CNC_HDF5(H5Aread)(attribute, CNC_HDF5(H5T_NATIVE_DOUBLE_g), &value) >= 0 && value == neutral)
      continue;
    throw std::runtime_error(fmt::format(
        "its attribute {} says that the numbers are packed, and cncc takes only a set that is unpacked", name));
  }
}

}  // namespace cnc::hdf5
