// Makes runs that add arrays to one file take turns, so that none undoes another's work.
#pragma once

#include <optional>
#include <string>

#include "io/file.hpp"

namespace cnc {

// An update replaces the file, so the lock is on another one beside it, which exists only meanwhile.
class UpdateLock {
 public:
  // Waits for its turn. Throws RunError.
  explicit UpdateLock(const std::string& path);
  ~UpdateLock();
  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;

 private:
  std::string path_;
  std::optional<File> file_;
};

}  // namespace cnc
