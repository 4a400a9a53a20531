// An output that grows in the folder of the checkpoints, so that a run that resumes finds its earlier cells there.
#pragma once

#include "checkpoints/folder.hpp"

namespace cnc {

// All its functions are collective, except `write`.
class SavedStream {
 public:
  // With `earlier`, the file is there already, and is checked against that.
  SavedStream(std::string path, std::size_t element_size, std::size_t header_bytes, const EarlyOutput* earlier,
              const Communicator* world);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::size_t header_bytes() const { return header_bytes_; }

  void write(const HostArray& cells);

  // Puts all that was written on the disk. Rank 0 gets what a manifest says of it.
  EarlyOutput sync();

  // Writes the last cells and the header.
  void finish(const HostArray& cells);

 private:
  [[nodiscard]] bool is_root() const { return world_ == nullptr || world_->rank() == 0; }

  std::string path_;
  std::size_t header_bytes_;
  const Communicator* world_;
  std::optional<File> file_;
  std::vector<ElementRun> runs_;  // The two are of this rank's cells, and on rank 0 of all that others have told it.
  std::uint64_t sum_ = 0;
};

}  // namespace cnc
