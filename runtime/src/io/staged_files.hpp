// Output files that appear whole or not at all.
#pragma once

#include <array>
#include <csignal>
#include <string>
#include <vector>

#include "io/file.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

// A temporary file beside each destination, open on every rank. Unless they are committed, the files are removed
// when this object ends or a signal ends the process. Only one with files may exist at a time.
class StagedFiles {
 public:
  // Collective; `world` is null on one rank. Throws on every rank if a destination cannot be written.
  StagedFiles(const std::vector<std::string>& destinations, const Communicator* world);

  [[nodiscard]] const File& operator[](std::size_t index) const { return files_[index]; }

  // Collective. Once every rank has closed them, the files take the place of their destinations.
  void commit();

 private:
  struct Target {
    std::string label;
    std::string destination;  // With links followed.
    std::string temporary;
    bool stream = false;  // A device or a pipe, which is written to and never replaced.
  };

  class Cleanup {
   public:
    explicit Cleanup(const std::vector<Target>& targets);
    ~Cleanup();
    Cleanup(const Cleanup&) = delete;
    Cleanup& operator=(const Cleanup&) = delete;

   private:
    static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    std::array<struct sigaction, signals.size()> previous_{};
    std::vector<const char*> paths_;
  };

  static std::vector<Target> find_targets(const std::vector<std::string>& destinations, const Communicator* world);
  [[nodiscard]] bool is_root() const { return world_ == nullptr || world_->rank() == 0; }

  const Communicator* world_;
  std::vector<Target> targets_;
  Cleanup cleanup_;
  std::vector<File> files_;
};

}  // namespace cnc
