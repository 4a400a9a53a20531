#include "io/result_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <set>

#include "io/hdf5.hpp"
#include "io/npz.hpp"
#include "io/output.hpp"
#include "io/text_array.hpp"
#include "io/update_lock.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

bool holds_sets(ArrayFormat format) { return format == ArrayFormat::npz || format == ArrayFormat::hdf5; }

ArrayPath output_path(const SavedOutput& output) {
  ArrayPath path = parse_array_path(output.path);
  // An input would read any other format under this name as raw bytes.
  if (path.set.empty() && output.array.shape.size() == 1 && output.array.type.size == 1) return {output.path};
  if (path.set.empty()) path.set = output.array.name;
  if (path.format == ArrayFormat::hdf5) {
    path.set = (std::filesystem::path("/") / path.set / "").lexically_normal().relative_path();
    if (path.set.empty()) throw UsageError(fmt::format("'{}' names the root group, and not a set", output.path));
    path.set.pop_back();
  }
  return path;
}

bool is_same_place(const std::string& a, const std::string& b) {
  std::error_code reported_on_writing;
  const auto place = [&](const std::string& path) {
    return weakly_canonical(std::filesystem::absolute(path), reported_on_writing);
  };
  return place(a) == place(b);
}

// In an HDF5 file, `a` cannot be a set and the group of `a/b`.
bool sets_collide(const std::string& a, const std::string& b) {
  return a == b || a.starts_with(b + '/') || b.starts_with(a + '/');
}

std::shared_ptr<const std::byte> mapped_file(const File& file) {
  const std::size_t size = file.size();
  void* const start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (start == MAP_FAILED) fail_on_file("write", file.label());
  return {static_cast<const std::byte*>(start), [=](const std::byte* /*start*/) { munmap(start, size); }};
}

}  // namespace

std::vector<std::string> ResultFiles::arrange(const std::vector<SavedOutput>& outputs, std::vector<std::string> paths) {
  for (const SavedOutput& output : outputs) {
    const ArrayPath path = output_path(output);
    auto destination = std::ranges::find_if(destinations_, [&](const Destination& earlier) {
      return holds_sets(path.format) && earlier.path.format == path.format &&
             is_same_place(earlier.path.file, path.file);
    });
    if (destination == destinations_.end()) {
      destination = destinations_.insert(destination, {path});
      paths.push_back(path.file);
    }
    for (const NamedArray& earlier : destination->arrays) {
      if (sets_collide(earlier.name, path.set))
        throw UsageError(fmt::format("two results would be written to '{}'", output.path));
    }
    const std::size_t index = destination - destinations_.begin();
    places_.push_back({index, destination->arrays.size(), reports_ + index, output.streamed_header});
    destination->arrays.push_back({path.set, output.array.type, output.array.shape});
  }
  for (Place& place : places_) {
    const ArrayPath& path = destinations_[place.destination].path;
    if ((world_ == nullptr && place.header_bytes == 0) || path.format == ArrayFormat::plain) continue;
    place.staged = paths.size();
    paths.push_back(path.file);
    ++scratch_files_;
  }
  return paths;
}

ResultFiles::ResultFiles(const std::vector<SavedOutput>& outputs, const std::vector<std::string>& reports,
                         const Communicator* world)
    : world_(world), reports_(reports.size()), staged_([&] {
        std::vector<std::string> paths;
        together(world, [&] { paths = arrange(outputs, reports); });
        return StagedFiles(paths, world, scratch_files_);
      }()) {
  together(world_, [&] {
    if (world_ != nullptr && world_->rank() != 0) return;
    for (const auto& [path, arrays] : destinations_) {
      if (path.format == ArrayFormat::hdf5) {
        check_hdf5_writable(path.file, arrays);
      } else if (path.format == ArrayFormat::npz) {
        check_npz_writable(path.file);
      } else if (path.format != ArrayFormat::plain) {
        check_fits_text(path.file, arrays[0].type, arrays[0].shape.size());
      }
    }
  });
}

void ResultFiles::write(std::size_t output, const HostArray& array) {
  const Place& place = places_[output];
  Destination& destination = destinations_[place.destination];
  destination.arrays[place.array].shape = array.shape();
  if (place.staged == reports_ + place.destination && destination.path.format != ArrayFormat::plain) {
    destination.arrays[place.array].data = array.data();
  } else {
    write_npy_part(array, staged_[place.staged], world_ == nullptr || world_->rank() == 0, place.header_bytes);
  }
}

void ResultFiles::adopt(std::size_t output, const std::vector<Index>& shape, const std::string& path) {
  const Place& place = places_[output];
  destinations_[place.destination].arrays[place.array].shape = shape;
  const std::string& temporary = staged_.temporary(place.staged);
  // A second name takes no room, but needs the same file system.
  std::error_code error;
  std::filesystem::remove(temporary, error);
  std::filesystem::create_hard_link(path, temporary, error);
  if (error && !std::filesystem::copy_file(path, temporary, error))
    throw RunError(fmt::format("cannot write '{}': {}", staged_[place.staged].label(), error.message()));
}

void ResultFiles::pack() {
  std::vector<std::shared_ptr<const std::byte>> mappings;
  for (const Place& place : places_) {
    if (place.staged == reports_ + place.destination) continue;
    // Opening the file anew makes NFS show what the other ranks wrote.
    const File parts(staged_.temporary(place.staged), O_RDONLY, staged_[place.staged].label());
    NamedArray& array = destinations_[place.destination].arrays[place.array];
    array.data = mappings.emplace_back(mapped_file(parts)).get() +
                 npy_header(array.type, array.shape, place.header_bytes).size();
  }
  std::size_t staged = reports_;
  for (const auto& [path, arrays] : destinations_) {
    if (path.format == ArrayFormat::hdf5) {
      write_hdf5_copy(path.file, staged_.temporary(staged), arrays);
    } else if (path.format == ArrayFormat::npz) {
      write_npz_copy(path.file, staged_.temporary(staged), arrays);
    } else if (path.format != ArrayFormat::plain) {
      write_text_array(arrays[0], path.format == ArrayFormat::csv ? ',' : ' ', staged_[staged]);
    }
    ++staged;
  }
}

void ResultFiles::commit() {
  std::list<UpdateLock> locks;
  together(world_, [&] {
    if (world_ != nullptr && world_->rank() != 0) return;
    std::set<std::string> shared;  // In one order, so that two runs never wait for each other.
    for (std::size_t i = 0; i < destinations_.size(); ++i) {
      if (holds_sets(destinations_[i].path.format)) shared.insert(staged_.destination(reports_ + i));
    }
    for (const std::string& file : shared) locks.emplace_back(file);
    pack();
  });
  staged_.commit();
}

}  // namespace cnc
