#include "driver/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "model/errors.hpp"

namespace cncc::driver {
namespace {

[[noreturn]] void fail_to_write(const fs::path& path, int cause) {
  throw cnc::RunError(fmt::format("cannot write '{}': {}", path.string(), std::strerror(cause)));
}

// Closes the descriptor. On failure, errno has the cause.
bool write_and_close(int descriptor, std::string_view contents) {
  ssize_t count = 0;
  while (descriptor >= 0 && !contents.empty() && (count = write(descriptor, contents.data(), contents.size())) >= 0) {
    contents.remove_prefix(count);
  }
  return descriptor >= 0 && close(descriptor) == 0 && count >= 0;
}

bool is_device(const fs::path& path) {
  std::error_code ignored;
  return is_other(status(path, ignored)) || path == "/dev/stdout";
}

}  // namespace

std::optional<std::string> read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void write_file(const fs::path& path, std::string_view contents, FileMode mode) {
  if (is_device(path)) {
    if (!write_and_close(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), contents)) fail_to_write(path, errno);
    return;
  }
  std::random_device random;
  const fs::path temporary = path.parent_path() / fmt::format(".cncc-{:08x}{:08x}.part", random(), random());
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(mode));
  if (!write_and_close(descriptor, contents) || rename(temporary.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    fail_to_write(path, cause);
  }
}

void check_writable(const fs::path& path) {
  if (is_device(path)) return;
  if (std::error_code ignored; is_directory(path, ignored) || !path.has_filename()) fail_to_write(path, EISDIR);
  if (access((path.parent_path() / ".").c_str(), W_OK) != 0) fail_to_write(path, errno);
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = parent / "cncc-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to_write(parent, errno);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  if (std::error_code ignored; !kept_) remove_all(path_, ignored);
}

}  // namespace cncc::driver
