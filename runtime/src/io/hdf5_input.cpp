#include <fmt/format.h>

#include <algorithm>

#include "io/element.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_library.hpp"
#include "model/errors.hpp"
#include "model/signature.hpp"

namespace cnc {
namespace hdf5 {
namespace {

std::vector<std::string> sets_in(hid_t file) {
  std::vector<std::string> names;
  const auto add = [](hid_t group, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type == H5L_TYPE_HARD) {
      const hid_t object = CNC_HDF5(H5Oopen)(group, name, H5P_DEFAULT);
      if (object >= 0 && is_set(Handle(object)))
        static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
    }
    return 0;
  };
  checked(CNC_HDF5(H5Lvisit)(file, H5_INDEX_NAME, H5_ITER_INC, add, &names));
  return names;
}

Handle open_set(hid_t file, const ArrayPath& path) {
  if (has_path(file, path.set)) {
    Handle object(CNC_HDF5(H5Oopen)(file, path.set.c_str(), H5P_DEFAULT));
    if (is_set(object)) return object;
  }
  return Handle(CNC_HDF5(H5Dopen2)(file, sole_array(path, sets_in(file)).c_str(), H5P_DEFAULT));
}

// Lists the numbers and letters of a type in memory.
void add_fields(hid_t type, std::size_t offset, std::vector<RecordField>& fields) {
  const std::size_t size = CNC_HDF5(H5Tget_size)(type);
  const H5T_class_t kind = CNC_HDF5(H5Tget_class)(type);
  if (size > std::size_t{1} << 20) throw std::runtime_error("its elements are larger than 1 MiB");
  if (kind == H5T_INTEGER) {
    const bool is_signed = CNC_HDF5(H5Tget_sign)(type) == H5T_SGN_2;
    fields.push_back({{is_signed ? ElementKind::signed_integer : ElementKind::unsigned_integer, size}, offset});
  } else if (kind == H5T_FLOAT || kind == H5T_OPAQUE) {
    fields.push_back({{kind == H5T_FLOAT ? ElementKind::real : ElementKind::record, size}, offset});
  } else if (kind == H5T_STRING && CNC_HDF5(H5Tis_variable_str)(type) == 0) {
    for (std::size_t i = 0; i < size; ++i) fields.push_back({element_type<std::uint8_t>(), offset + i, false, true});
  } else if (kind == H5T_ENUM || kind == H5T_ARRAY) {
    const Handle base(CNC_HDF5(H5Tget_super)(type));
    for (std::size_t done = 0; done < size; done += CNC_HDF5(H5Tget_size)(base))
      add_fields(base, offset + done, fields);
  } else if (kind == H5T_COMPOUND) {
    for (int member = 0; member < CNC_HDF5(H5Tget_nmembers)(type); ++member) {
      add_fields(Handle(CNC_HDF5(H5Tget_member_type)(type, member)),
                 offset + CNC_HDF5(H5Tget_member_offset)(type, member), fields);
    }
  } else {
    throw std::runtime_error("its elements are not numbers, strings of a fixed length or structs of those");
  }
}

ArrayLayout layout_of(hid_t type, std::vector<Index> shape, ElementType wanted) {
  ArrayLayout layout{{ElementKind::record, CNC_HDF5(H5Tget_size)(type)}, std::move(shape)};
  std::vector<RecordField> fields;
  add_fields(type, 0, fields);
  const bool is_compound = CNC_HDF5(H5Tget_class)(type) == H5T_COMPOUND;
  if (fields.size() == 1 && !is_compound && !fields[0].is_text) {
    layout.type = fields[0].type;
  } else if (is_compound && wanted.kind == ElementKind::complex && fields.size() == 2 &&
             fields[0].type.kind == ElementKind::real && fields[0].type == fields[1].type) {
    layout.type.kind = ElementKind::complex;
  } else {
    layout.fields = std::move(fields);
  }
  return layout;
}

// The smallest box around some runs of a row-major array.
class RunBounds {
 public:
  RunBounds(const std::vector<Index>& shape, std::span<const ElementRun> runs)
      : shape_(shape), first_(shape), extents_(shape.size()) {
    std::vector<Index> last(shape.size(), 0);
    for (const ElementRun run : runs) {
      Index begin = run.first;
      Index end = run.first + run.count - 1;
      for (std::size_t axis = shape.size(); axis-- > 0; begin /= shape[axis], end /= shape[axis]) {
        const bool wraps = begin / shape[axis] != end / shape[axis];
        first_[axis] = std::min(first_[axis], wraps ? 0 : begin % shape[axis]);
        last[axis] = std::max(last[axis], wraps ? shape[axis] - 1 : end % shape[axis]);
      }
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) extents_[axis] = last[axis] - first_[axis] + 1;
  }

  [[nodiscard]] const std::vector<Index>& first() const { return first_; }
  [[nodiscard]] const std::vector<Index>& extents() const { return extents_; }

  // Where an element of the array lies in a row-major copy of the box. Each run is contiguous there too.
  [[nodiscard]] Index place_of(Index element) const {
    Index place = 0;
    Index stride = 1;
    for (std::size_t axis = shape_.size(); axis-- > 0; element /= shape_[axis]) {
      place += (element % shape_[axis] - first_[axis]) * stride;
      stride *= extents_[axis];
    }
    return place;
  }

 private:
  const std::vector<Index>& shape_;
  std::vector<Index> first_;
  std::vector<Index> extents_;
};

template <class Work>
auto reading(const ArrayPath& path, Work work) {
  try {
    return work();
  } catch (const RunError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw RunError(
        fmt::format("cannot read '{}{}{}': {}", path.file, path.set.empty() ? "" : ":", path.set, error.what()));
  }
}

class OpenSet final : public Hdf5Input {
 public:
  OpenSet(const ArrayPath& path, ElementType wanted)
      : path_(path),
        file_(open_file(path.file)),
        set_(open_set(file_, path)),
        type_(CNC_HDF5(H5Tget_native_type)(Handle(CNC_HDF5(H5Dget_type)(set_)), H5T_DIR_ASCEND)),
        layout_(layout_of(type_, shape_of(set_), wanted)) {
    check_unscaled(set_);
  }

  [[nodiscard]] ArrayLayout layout() const override { return layout_; }

  void load(const Conversion& conversion, const HostArray& array) const override {
    if (element_count(layout_.shape) == 0) return;
    reading(path_, [&] {
      const Index slab = slab_elements();
      std::vector<ElementRun> runs;  // Those of one slab.
      for (ElementRun rest : array.part()) {
        while (rest.count > 0) {
          if (!runs.empty() && runs[0].first / slab != rest.first / slab)
            load_runs(std::exchange(runs, {}), conversion, array);
          const Index count = std::min(rest.count, slab - rest.first % slab);
          runs.push_back({rest.first, count});
          rest = {rest.first + count, rest.count - count};
        }
      }
      if (!runs.empty()) load_runs(runs, conversion, array);
    });
  }

 private:
  // The set is read in slabs along its first axis. They hold whole chunks, so that none is unpacked twice.
  [[nodiscard]] Index slab_elements() const {
    if (layout_.shape.empty()) return 1;
    constexpr Index usual_bytes = 4 << 20;
    const Handle properties(CNC_HDF5(H5Dget_create_plist)(set_));
    std::vector<hsize_t> chunk(layout_.shape.size(), 1);
    if (CNC_HDF5(H5Pget_layout)(properties) == H5D_CHUNKED)
      checked(CNC_HDF5(H5Pget_chunk)(properties, static_cast<int>(chunk.size()), chunk.data()));
    const Index least =
        std::min(static_cast<Index>(chunk[0]), layout_.shape[0]) * element_count(std::span(layout_.shape).subspan(1));
    return least * std::max<Index>(1, usual_bytes / static_cast<Index>(layout_.type.size) / least);
  }

  void load_runs(std::span<const ElementRun> runs, const Conversion& conversion, const HostArray& array) const {
    const RunBounds box(layout_.shape, runs);
    const Handle selection(CNC_HDF5(H5Dget_space)(set_));
    if (!layout_.shape.empty()) {
      const std::vector<hsize_t> first(box.first().begin(), box.first().end());
      const std::vector<hsize_t> extents(box.extents().begin(), box.extents().end());
      checked(CNC_HDF5(H5Sselect_hyperslab)(selection, H5S_SELECT_SET, first.data(), nullptr, extents.data(), nullptr));
    }
    const auto size = static_cast<Index>(layout_.type.size);
    const bool in_place =
        conversion.is_plain_copy() && runs.size() == 1 && runs[0].count == element_count(box.extents());
    std::vector<std::byte> buffer(in_place ? 0 : element_count(box.extents()) * size);
    checked(CNC_HDF5(H5Dread)(set_, type_, space_of(box.extents()), selection, H5P_DEFAULT,
                              in_place ? array.at(runs[0].first) : buffer.data()));
    if (in_place) return;
    for (const ElementRun run : runs)
      conversion.apply(&buffer[box.place_of(run.first) * size], size, run, array.at(run.first));
  }

  ArrayPath path_;
  Handle file_;
  Handle set_;
  Handle type_;
  ArrayLayout layout_;
};

}  // namespace
}  // namespace hdf5

std::unique_ptr<Hdf5Input> open_hdf5_input(const ArrayPath& path, ElementType wanted) {
  return hdf5::reading(path, [&] { return std::make_unique<hdf5::OpenSet>(path, wanted); });
}

}  // namespace cnc
