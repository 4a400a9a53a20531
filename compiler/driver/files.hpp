// Whole files and temporary folders. Failures are cnc::RunErrors that name the path.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cncc::driver {

namespace fs = std::filesystem;

// Nothing if the file cannot be opened.
std::optional<std::string> read_file(const fs::path& path);

enum class FileMode { data = 0666, program = 0777 };

// The file appears whole or not at all.
void write_file(const fs::path& path, std::string_view contents, FileMode mode = FileMode::data);

// Fails as `write_file` would, before any work is spent on the contents.
void check_writable(const fs::path& path);

// A new, uniquely named folder. It is removed with its contents unless it is kept.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent = fs::temp_directory_path());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }
  void keep() { kept_ = true; }

 private:
  fs::path path_;
  bool kept_ = false;
};

}  // namespace cncc::driver
