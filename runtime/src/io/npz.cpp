#include "io/npz.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <zip.h>

#include <deque>
#include <memory>

#include "io/late_library.hpp"
#include "io/npy.hpp"
#include "model/errors.hpp"
#include "model/resources.hpp"
#include "model/signature.hpp"

#define CNC_ZIP(name) CNC_LATE_SYMBOL(zip_library(), name)

namespace cnc {
namespace {

const LateLibrary& zip_library() {
  static const LateLibrary library(CNC_ZIP_LIBRARY);
  return library;
}

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

[[noreturn]] void fail_on_archive(std::string_view action, const std::string& label, zip_error_t* error) {
  throw RunError(fmt::format("cannot {} '{}' as a .npz file: {}", action, label, CNC_ZIP(zip_error_strerror)(error)));
}

ZipArchive open_archive(const std::string& path, int flags, std::string_view action, const std::string& label) {
  int code = 0;
  ZipArchive archive(CNC_ZIP(zip_open)(path.c_str(), flags, &code), &CNC_ZIP(zip_discard));
  if (archive) return archive;
  zip_error_t error;
  CNC_ZIP(zip_error_init_with_code)(&error, code);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> text_owner(&error, &CNC_ZIP(zip_error_fini));
  fail_on_archive(action, label, &error);
}

std::vector<std::string> member_arrays(zip_t* archive) {
  std::vector<std::string> names;
  for (zip_int64_t entry = 0; entry < CNC_ZIP(zip_get_num_entries)(archive, 0); ++entry) {
    const char* const name = CNC_ZIP(zip_get_name)(archive, entry, 0);
    if (std::string_view text = name == nullptr ? "" : name; text.ends_with(".npy"))
      names.emplace_back(text.substr(0, text.size() - 4));
  }
  return names;
}

}  // namespace

File unpack_npz_member(const ArrayPath& path) {
  const File readable(path.file, O_RDONLY);
  const ZipArchive archive = open_archive(path.file, ZIP_RDONLY, "read", path.file);
  const bool found = CNC_ZIP(zip_name_locate)(archive.get(), (path.set + ".npy").c_str(), 0) >= 0;
  const std::string name = found ? path.set : sole_array(path, member_arrays(archive.get()));
  const std::string entry = name + ".npy";

  zip_stat_t status;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(CNC_ZIP(zip_fopen)(archive.get(), entry.c_str(), 0),
                                                                  &CNC_ZIP(zip_fclose));
  if (!member || CNC_ZIP(zip_stat)(archive.get(), entry.c_str(), 0, &status) != 0)
    fail_on_archive("read", path.file, CNC_ZIP(zip_get_error)(archive.get()));
  File unpacked = File::in_memory(path.file + ":" + name);
  if (status.size > memory_limit() / 2) {
    throw RunError(
        fmt::format("'{}' unpacks to {} bytes, which do not fit in memory twice", unpacked.label(), status.size));
  }

  // Only the read that finds the end checks the member's CRC.
  std::vector<std::byte> buffer(1 << 18);
  std::size_t done = 0;
  while (const zip_int64_t count = CNC_ZIP(zip_fread)(member.get(), buffer.data(), buffer.size())) {
    if (count < 0) fail_on_archive("read", path.file, CNC_ZIP(zip_file_get_error)(member.get()));
    if (done + count > status.size) throw RunError(fmt::format("'{}' is longer than it says", unpacked.label()));
    unpacked.write_at(done, std::span(buffer).first(count));
    done += count;
  }
  return unpacked;
}

void check_npz_writable(const std::string& archive) {
  zip_library();
  if (has_contents(archive)) open_archive(archive, ZIP_RDONLY, "write", archive);
}

void write_npz_copy(const std::string& archive, const std::string& copy, std::span<const NamedArray> arrays) {
  const bool extends = has_contents(archive);
  if (extends) File(archive, O_RDONLY).copy_to(File(copy, O_WRONLY, archive));
  std::deque<std::string> headers;  // libzip reads them when it closes the archive.
  ZipArchive zip = open_archive(copy, extends ? 0 : ZIP_CREATE | ZIP_TRUNCATE, "write", archive);
  const auto check = [&](bool done) {
    if (!done) fail_on_archive("write", archive, CNC_ZIP(zip_get_error)(zip.get()));
  };
  for (const NamedArray& array : arrays) {
    std::string& header = headers.emplace_back(npy_header(array.type, array.shape));
    const std::size_t bytes = element_count(array.shape) * array.type.size;
    const std::array<zip_buffer_fragment_t, 2> parts{
        {{reinterpret_cast<zip_uint8_t*>(header.data()), header.size()},
         {reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(array.data)), bytes}}};
    zip_source_t* const source = CNC_ZIP(zip_source_buffer_fragment)(zip.get(), parts.data(), bytes > 0 ? 2 : 1, 0);
    check(source != nullptr);
    const zip_int64_t entry = CNC_ZIP(zip_file_add)(zip.get(), (array.name + ".npy").c_str(), source, ZIP_FL_OVERWRITE);
    if (entry < 0) CNC_ZIP(zip_source_free)(source);
    check(entry >= 0 && CNC_ZIP(zip_set_file_compression)(zip.get(), entry, ZIP_CM_STORE, 0) == 0);
  }
  check(CNC_ZIP(zip_close)(zip.get()) == 0);
  std::ignore = zip.release();  // Closing has freed it.
}

}  // namespace cnc
