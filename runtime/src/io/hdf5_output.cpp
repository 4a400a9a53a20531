#include <fcntl.h>
#include <fmt/format.h>

#include <optional>

#include "io/element.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_library.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace hdf5 {
namespace {

hid_t scalar_type(ElementType type) {
  if (type == element_type<float>()) return CNC_HDF5(H5T_NATIVE_FLOAT_g);
  if (type == element_type<double>()) return CNC_HDF5(H5T_NATIVE_DOUBLE_g);
  if (type.kind == ElementKind::real) return CNC_HDF5(H5T_NATIVE_LDOUBLE_g);
  const bool is_signed = type.kind == ElementKind::signed_integer;
  if (type.size == 1) return is_signed ? CNC_HDF5(H5T_NATIVE_INT8_g) : CNC_HDF5(H5T_NATIVE_UINT8_g);
  if (type.size == 2) return is_signed ? CNC_HDF5(H5T_NATIVE_INT16_g) : CNC_HDF5(H5T_NATIVE_UINT16_g);
  if (type.size == 4) return is_signed ? CNC_HDF5(H5T_NATIVE_INT32_g) : CNC_HDF5(H5T_NATIVE_UINT32_g);
  return is_signed ? CNC_HDF5(H5T_NATIVE_INT64_g) : CNC_HDF5(H5T_NATIVE_UINT64_g);
}

// HDF5 has no bools and no complex numbers. These are written as h5py writes them.
Handle type_for(ElementType type) {
  if (type.kind == ElementKind::boolean) {
    Handle truth(CNC_HDF5(H5Tenum_create)(CNC_HDF5(H5T_NATIVE_INT8_g)));
    for (const std::int8_t value : {0, 1})
      checked(CNC_HDF5(H5Tenum_insert)(truth, value == 0 ? "FALSE" : "TRUE", &value));
    return truth;
  }
  const bool is_complex = type.kind == ElementKind::complex;
  if (!is_complex && type.kind != ElementKind::record) return Handle(CNC_HDF5(H5Tcopy)(scalar_type(type)));

  std::vector<RecordField> fields = struct_fields(type).value_or(std::vector<RecordField>{});
  if (is_complex) add_field(fields, {type});
  Handle record(CNC_HDF5(H5Tcreate)(fields.empty() ? H5T_OPAQUE : H5T_COMPOUND, type.size));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string name = is_complex ? std::string(1, "ri"[i]) : fmt::format("f{}", i);
    checked(CNC_HDF5(H5Tinsert)(record, name.c_str(), fields[i].offset, type_for(fields[i].type)));
  }
  return record;
}

bool has_attributes(hid_t set) {
  const auto stop = [](hid_t, const char*, const H5A_info_t*, void*) -> herr_t { return 1; };
  return checked(CNC_HDF5(H5Aiterate2)(set, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, stop, nullptr)) > 0;
}

// Whether writing the array into the set stores every value as it is, and touches no other file.
bool can_overwrite(hid_t set, const NamedArray& array) {
  const Handle properties(CNC_HDF5(H5Dget_create_plist)(set));
  const Handle stored(CNC_HDF5(H5Dget_type)(set));
  const Handle native(CNC_HDF5(H5Tget_native_type)(stored, H5T_DIR_ASCEND));
  return CNC_HDF5(H5Pget_layout)(properties) != H5D_VIRTUAL && CNC_HDF5(H5Pget_external_count)(properties) == 0 &&
         CNC_HDF5(H5Tget_size)(stored) == array.type.size && CNC_HDF5(H5Tequal)(native, type_for(array.type)) > 0 &&
         shape_of(set) == array.shape;
}

enum class Fate { add, overwrite, replace };

// A set that fits is overwritten, and so keeps its chunks, its compression and its attributes.
Fate fate_of(hid_t file, const NamedArray& array) {
  const std::vector<std::string> parts = path_parts(array.name);
  if (parts.empty()) throw std::runtime_error("that is the root group, and a set needs a name");
  std::string path;
  for (const std::string& part : parts) {
    path += "/" + part;
    if (checked(CNC_HDF5(H5Lexists)(file, path.c_str(), H5P_DEFAULT)) == 0) return Fate::add;
    H5L_info_t link;
    checked(CNC_HDF5(H5Lget_info)(file, path.c_str(), &link, H5P_DEFAULT));
    if (link.type != H5L_TYPE_HARD)
      throw std::runtime_error(fmt::format("{} is a link to another place; name that place", path));
    const bool is_last = &part == &parts.back();
    if (is_set(Handle(CNC_HDF5(H5Oopen)(file, path.c_str(), H5P_DEFAULT))) != is_last)
      throw std::runtime_error(fmt::format("{} exists, and is not a {}", path, is_last ? "set" : "group"));
  }
  const Handle set(CNC_HDF5(H5Dopen2)(file, path.c_str(), H5P_DEFAULT));
  check_unscaled(set);
  if (can_overwrite(set, array)) return Fate::overwrite;
  if (!has_attributes(set)) return Fate::replace;
  throw std::runtime_error(
      fmt::format("the set there cannot take a {} array of shape {}, and replacing it would lose its attributes; "
                  "choose another name",
                  type_name(array.type), shape_text(array.shape)));
}

Handle create_set(hid_t file, const NamedArray& array) {
  const Handle links(CNC_HDF5(H5Pcreate)(CNC_HDF5(H5P_CLS_LINK_CREATE_ID_g)));
  checked(CNC_HDF5(H5Pset_create_intermediate_group)(links, 1));
  checked(CNC_HDF5(H5Pset_char_encoding)(links, H5T_CSET_UTF8));
  return Handle(CNC_HDF5(H5Dcreate2)(file, array.name.c_str(), type_for(array.type), space_of(array.shape), links,
                                     H5P_DEFAULT, H5P_DEFAULT));
}

void write_set(hid_t file, const NamedArray& array) {
  const Fate fate = fate_of(file, array);
  if (fate == Fate::replace) checked(CNC_HDF5(H5Ldelete)(file, array.name.c_str(), H5P_DEFAULT));
  Handle set = fate == Fate::overwrite ? Handle(CNC_HDF5(H5Dopen2)(file, array.name.c_str(), H5P_DEFAULT))
                                       : create_set(file, array);
  checked(CNC_HDF5(H5Dwrite)(set, type_for(array.type), H5S_ALL, H5S_ALL, H5P_DEFAULT, array.data));
  set.close();
}

template <class Work>
void writing(const std::string& label, Work work) {
  try {
    work();
  } catch (const RunError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw RunError(fmt::format("cannot write '{}': {}", label, error.what()));
  }
}

}  // namespace
}  // namespace hdf5

void check_hdf5_writable(const std::string& file, std::span<const NamedArray> arrays) {
  hdf5::library();
  if (!has_contents(file)) return;
  hdf5::writing(file, [&] {
    const hdf5::Handle open = hdf5::open_file(file);
    for (const NamedArray& array : arrays) hdf5::writing(file + ":" + array.name, [&] { hdf5::fate_of(open, array); });
  });
}

void write_hdf5_copy(const std::string& file, const std::string& copy, std::span<const NamedArray> arrays) {
  hdf5::writing(file, [&] {
    const bool extends = has_contents(file);
    if (extends) {
      const hdf5::Handle keeps_writers_out = hdf5::open_file(file);
      File(file, O_RDONLY).copy_to(File(copy, O_WRONLY, file));
    }
    hdf5::Handle open(extends ? CNC_HDF5(H5Fopen)(copy.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                              : CNC_HDF5(H5Fcreate)(copy.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    for (const NamedArray& array : arrays)
      hdf5::writing(file + ":" + array.name, [&] { hdf5::write_set(open, array); });
    open.close();
  });
}

}  // namespace cnc
