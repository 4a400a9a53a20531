// The folder of --checkpoint. A checkpoint takes the place of the last one when its checkpoint.json does.
#pragma once

#include <filesystem>
#include <optional>

#include "checkpoints/value_file.hpp"

namespace cnc {

// Its constructor and the functions that are not marked otherwise are collective, and throw alike on all ranks.
class CheckpointFolder {
 public:
  // Reads what is there, and changes nothing.
  CheckpointFolder(const std::string& path, const Communicator* world);

  // These three are not collective.
  [[nodiscard]] std::string path() const { return path_.string(); }
  [[nodiscard]] const std::optional<Manifest>& latest() const { return latest_; }
  [[nodiscard]] std::string output_path(int output) const;

  // Throws if the latest checkpoint is of another run. Inputs that are not listed are not compared.
  void check_is_of(const Identity& identity) const;

  // Makes the folder, and tries it.
  void prepare();

  void load(KeptValues& values) const;

  // It sets the number and the values of the manifest. If it fails, the latest checkpoint stays as it is.
  void save(Manifest manifest, const KeptValues& values);

 private:
  [[nodiscard]] bool is_root() const { return world_ == nullptr || world_->rank() == 0; }
  [[nodiscard]] std::string values_path(Index number, int rank) const;
  void lock();
  void commit(const Manifest& manifest) const;
  void remove_stale_values() const;

  std::filesystem::path path_;
  const Communicator* world_;
  std::optional<File> folder_;  // On rank 0, which holds a lock on it.
  std::optional<Manifest> latest_;
};

// The sum over all ranks.
std::uint64_t summed(std::uint64_t own, const Communicator* world);

// This rank's share of a run, for work that all ranks could do.
ElementRun share_of(ElementRun run, const Communicator* world);

}  // namespace cnc
