#include "io/update_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace cnc {

UpdateLock::UpdateLock(const std::string& path) : path_(path + ".cnc-lock") {
  struct stat held{};
  struct stat named{};
  // The last holder removes the file, and a lock on a removed file keeps no one out.
  do {
    file_.emplace(path_, O_WRONLY | O_CREAT, path);
    // Lustre may be mounted without locks.
    if (lockf(file_->descriptor(), F_LOCK, 0) != 0 && errno != ENOSYS) fail_on_file("lock", path);
  } while (fstat(file_->descriptor(), &held) != 0 || stat(path_.c_str(), &named) != 0 || held.st_ino != named.st_ino);
}

UpdateLock::~UpdateLock() { unlink(path_.c_str()); }

}  // namespace cnc
