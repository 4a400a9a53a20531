#include "checkpoints/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/file.h>

#include <cerrno>

#include "model/errors.hpp"
#include "mpi/check.hpp"

namespace cnc {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "checkpoint.json";
constexpr const char* next_manifest_name = "checkpoint.json.part";

std::string whole_text(const File& file) {
  std::string text(file.size(), '\0');
  file.read_at(0, std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace

std::uint64_t summed(std::uint64_t own, const Communicator* world) {
  if (world != nullptr) check_mpi(MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, world->handle()));
  return own;
}

ElementRun share_of(ElementRun run, const Communicator* world) {
  if (world == nullptr) return run;
  const Index start = share_start(run.count, world->rank(), world->size());
  return {run.first + start, share_start(run.count, world->rank() + 1, world->size()) - start};
}

CheckpointFolder::CheckpointFolder(const std::string& path, const Communicator* world) : path_(path), world_(world) {
  const std::string manifest = path_ / manifest_name;
  std::string text;
  together(world_, [&] {
    std::error_code reported_on_writing;
    if (!is_root() || !exists(path_, reported_on_writing)) return;
    lock();
    if (!fs::exists(manifest, reported_on_writing)) return;
    text = whole_text(File(manifest, O_RDONLY));
    parse_manifest(text, manifest);
  });
  if (world_ != nullptr) text = world_->broadcast(text);
  if (!text.empty()) latest_ = parse_manifest(text, manifest);
}

// Lustre may be mounted without locks.
void CheckpointFolder::lock() {
  folder_.emplace(path_, O_RDONLY | O_DIRECTORY);
  if (flock(folder_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw RunError(fmt::format("another run is saving checkpoints in '{}'", path()));
}

std::string CheckpointFolder::output_path(int output) const { return path_ / fmt::format("output-{}.npy", output); }

std::string CheckpointFolder::values_path(Index number, int rank) const {
  return path_ / fmt::format("values-{}-{}.bin", number, rank);
}

void CheckpointFolder::check_is_of(const Identity& identity) const {
  if (!latest_) return;
  const auto refuse = [&](const std::string& difference) {
    throw RunError(
        fmt::format("the checkpoint in '{}' is of {}; remove that folder or name another", path(), difference));
  };
  const Identity& saved = latest_->identity;
  if (saved.source != identity.source) {
    refuse(saved.graph == identity.graph
               ? fmt::format("another version of the graph {}, or of other -D options", saved.graph)
               : "another graph, " + saved.graph);
  }
  for (const auto& [name, value] : saved.parameters) {
    const auto own = identity.parameters.find(name);
    if (own != identity.parameters.end() && own->second != value)
      refuse(fmt::format("a run with {} = {}, and this one has {}", name, value, own->second));
  }
  for (const auto& [name, sum] : saved.inputs) {
    const auto own = identity.inputs.find(name);
    if (own != identity.inputs.end() && own->second != sum) refuse("a run with other values in the input " + name);
  }
}

void CheckpointFolder::prepare() {
  together(world_, [&] {
    if (!is_root()) return;
    std::error_code error;
    create_directories(path_, error);
    if (error) throw RunError(fmt::format("cannot make the folder '{}': {}", path(), error.message()));
    if (!folder_) lock();
    const File trial(path_ / next_manifest_name, O_WRONLY | O_CREAT, path());
    remove(path_ / next_manifest_name, error);
  });
  together(world_, [&] {
    std::error_code absent;
    if (!is_directory(path_, absent))
      throw RunError(fmt::format("'{}' must lie on a file system that all ranks share", path()));
  });
}

void CheckpointFolder::load(KeptValues& values) const {
  const Manifest& manifest = latest_.value();
  together(world_, [&] {
    const int ranks = world_ == nullptr ? 1 : world_->size();
    for (int file = world_ == nullptr ? 0 : world_->rank(); file < std::ssize(manifest.values); file += ranks)
      read_values(File(values_path(manifest.number, file), O_RDONLY), manifest.values[file], values);
  });
}

void CheckpointFolder::commit(const Manifest& manifest) const {
  const std::string text = manifest_text(manifest);
  File file(path_ / next_manifest_name, O_WRONLY | O_CREAT | O_TRUNC);
  file.write_at(0, std::as_bytes(std::span(text)));
  file.sync();
  file.close();
  if (rename(file.label().c_str(), (path_ / manifest_name).c_str()) != 0) fail_on_file("write", path_ / manifest_name);
}

// What is left over takes only room, so errors mean nothing.
void CheckpointFolder::remove_stale_values() const {
  const std::string kept = fmt::format("values-{}-", latest_ ? latest_->number : 0);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, ignored)) {
    const std::string name = entry.path().filename();
    const bool is_values = fnmatch("values-[0-9]*-[0-9]*.bin", name.c_str(), 0) == 0;
    if ((is_values && !name.starts_with(kept)) || name == next_manifest_name) remove(entry.path(), ignored);
  }
}

void CheckpointFolder::save(Manifest manifest, const KeptValues& values) {
  manifest.number = latest_ ? latest_->number + 1 : 1;
  try {
    ValueFile own;
    together(world_, [&] {
      File file(values_path(manifest.number, world_ == nullptr ? 0 : world_->rank()), O_WRONLY | O_CREAT | O_TRUNC);
      own = write_values(values, file);
      file.sync();
      file.close();
    });
    const std::string line = fmt::format("{} {}", own.bytes, own.checksum);
    for (const std::string& each : world_ == nullptr ? std::vector{line} : world_->gather(line))
      manifest.values.push_back({std::stoul(each), each.substr(each.find(' ') + 1)});
    together(world_, [&] {
      if (is_root()) commit(manifest);
    });
  } catch (const RunError&) {
    if (is_root()) remove_stale_values();
    throw;
  }
  latest_ = std::move(manifest);
  // The old values must not go before the new name is on the disk.
  together(world_, [&] {
    if (!folder_) return;
    folder_->sync();
    remove_stale_values();
  });
}

}  // namespace cnc
