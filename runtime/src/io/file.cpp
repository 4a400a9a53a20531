#include "io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "model/errors.hpp"

namespace cnc {
namespace {

struct stat status_of(const File& file) {
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0) fail_on_file("read", file.label());
  return status;
}

}  // namespace

void fail_on_file(std::string_view action, const std::string& path) {
  const std::error_code cause(errno, std::generic_category());
  throw RunError(fmt::format("cannot {} '{}': {}", action, path, cause.message()));
}

bool has_contents(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_size > 0;
}

File::File(const std::string& path, int flags, std::string label)
    : File(open(path.c_str(), flags | O_CLOEXEC, 0666), std::move(label)) {
  if (descriptor_ < 0) fail_on_file((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", label_);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), label_(std::move(other.label_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(label_, other.label_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::in_memory(std::string label) {
  File file(memfd_create("cnc-input", MFD_CLOEXEC), std::move(label));
  if (file.descriptor_ < 0) fail_on_file("read", file.label_);
  return file;
}

File File::copy_of_stream(const File& stream) {
  File copy = in_memory(stream.label_);
  stream.copy_to(copy);
  return copy;
}

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }

std::size_t File::size() const { return status_of(*this).st_size; }

void File::read_at(std::size_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) fail_on_file("read", label_);
    if (count == 0) throw RunError(fmt::format("'{}' is cut short", label_));
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void File::write_at(std::size_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) fail_on_file("write", label_);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void File::write_locked_at(std::size_t offset, std::span<const std::byte> bytes) const {
  if (bytes.empty()) return;  // A lock of no length reaches to the end of the file.
  const auto set_lock = [&](short type) {
    struct flock range{};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = static_cast<off_t>(offset);
    range.l_len = static_cast<off_t>(bytes.size());
    // Lustre may be mounted without these locks, and keeps its caches coherent by itself.
    if (fcntl(descriptor_, F_SETLKW, &range) != 0 && errno != ENOSYS) fail_on_file("lock", label_);
  };
  set_lock(F_WRLCK);
  write_at(offset, bytes);
  set_lock(F_UNLCK);
}

void File::copy_to(const File& destination) const {
  std::vector<std::byte> buffer(1 << 16);
  while (const ssize_t count = read(descriptor_, buffer.data(), buffer.size())) {
    if (count < 0) fail_on_file("read", label_);
    for (std::span rest(buffer.data(), count); !rest.empty();) {
      const ssize_t written = write(destination.descriptor_, rest.data(), rest.size());
      if (written < 0) fail_on_file("write", destination.label_);
      rest = rest.subspan(written);
    }
  }
}

void File::sync() const {
  // Not every file system can do it for a folder.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail_on_file("write", label_);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_on_file("write", label_);
}

}  // namespace cnc
