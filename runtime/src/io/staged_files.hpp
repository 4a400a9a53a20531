// Output files that appear whole or not at all.
#pragma once

#include <string>
#include <vector>

#include "io/file.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

// A temporary file beside each destination, open on every rank. Unless they are committed, the files are removed
// when this object ends or a signal ends the process. A signal removes only those of the oldest object.
class StagedFiles {
 public:
  // Collective; `world` is null on one rank. Throws on every rank if a destination cannot be written. The last
  // `scratch` files are only for use meanwhile, and are never committed.
  StagedFiles(const std::vector<std::string>& destinations, const Communicator* world, std::size_t scratch = 0);

  [[nodiscard]] const File& operator[](std::size_t index) const { return files_[index]; }
  [[nodiscard]] const std::string& temporary(std::size_t index) const { return targets_[index].temporary; }
  [[nodiscard]] const std::string& destination(std::size_t index) const { return targets_[index].destination; }

  // Collective. Once every rank has closed them, the files take the place of their destinations.
  void commit();

 private:
  struct Target {
    std::string label;
    std::string destination;  // With links followed.
    std::string temporary;
    bool stream = false;  // A device or a pipe, which is written to and never replaced.
    bool scratch = false;
  };

  class Cleanup {
   public:
    explicit Cleanup(const std::vector<Target>& targets);
    ~Cleanup();
    Cleanup(const Cleanup&) = delete;
    Cleanup& operator=(const Cleanup&) = delete;

   private:
    std::vector<const char*> paths_;
  };

  static std::vector<Target> find_targets(const std::vector<std::string>& destinations, const Communicator* world,
                                          std::size_t scratch);
  [[nodiscard]] bool is_root() const { return world_ == nullptr || world_->rank() == 0; }

  const Communicator* world_;
  std::vector<Target> targets_;
  Cleanup cleanup_;
  std::vector<File> files_;
};

}  // namespace cnc
