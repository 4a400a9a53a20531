#include "io/staged_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <random>

#include "model/errors.hpp"

namespace cnc {
namespace {

namespace fs = std::filesystem;

// What a signal must remove, ending in a null.
std::atomic<const char* const*> doomed_paths = nullptr;

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
std::array<struct sigaction, ending_signals.size()> earlier_actions{};

void remove_paths(const char* const* paths) {
  for (; paths != nullptr && *paths != nullptr; ++paths) unlink(*paths);
}

// A caller such as Python has its own handler, and lives on.
void remove_and_pass_on(int signal) {
  remove_paths(doomed_paths);
  sigaction(signal, &earlier_actions[std::ranges::find(ending_signals, signal) - ending_signals.begin()], nullptr);
  std::raise(signal);
}

// /dev/stdout may lead to a regular file, which the shell would lose if it were replaced.
bool is_stream(const fs::path& path) {
  return fs::is_other(path) || path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd";
}

fs::path follow_links(fs::path path) {
  for (int hops = 0; hops < 40 && fs::is_symlink(path); ++hops) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

void check_replaceable(const std::string& path) {
  if (fs::is_directory(path) || path.ends_with('/')) {
    errno = EISDIR;
    fail_on_file("write", path);
  }
  if (fs::exists(path) && access(path.c_str(), W_OK) != 0) fail_on_file("write", path);
}

}  // namespace

StagedFiles::Cleanup::Cleanup(const std::vector<Target>& targets) {
  if (targets.empty()) return;
  for (const Target& target : targets) paths_.push_back(target.temporary.c_str());
  paths_.push_back(nullptr);
  if (const char* const* none = nullptr; !doomed_paths.compare_exchange_strong(none, paths_.data())) return;

  struct sigaction action{};
  action.sa_handler = remove_and_pass_on;
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], nullptr, &earlier_actions[i]);
    if (earlier_actions[i].sa_handler != SIG_IGN) sigaction(ending_signals[i], &action, nullptr);  // As under nohup.
  }
}

StagedFiles::Cleanup::~Cleanup() {
  if (paths_.empty()) return;
  remove_paths(paths_.data());
  if (doomed_paths != paths_.data()) return;
  for (std::size_t i = 0; i < ending_signals.size(); ++i) sigaction(ending_signals[i], &earlier_actions[i], nullptr);
  doomed_paths = nullptr;
}

std::vector<StagedFiles::Target> StagedFiles::find_targets(const std::vector<std::string>& destinations,
                                                           const Communicator* world, std::size_t scratch) {
  std::vector<Target> targets;
  for (const std::string& path : destinations) {
    Target target{.label = path, .destination = path, .scratch = targets.size() + scratch >= destinations.size()};
    together(world, [&] {
      if (world != nullptr && world->rank() != 0) return;
      try {
        check_replaceable(path);
        target.stream = is_stream(path);
        if (!target.stream) target.destination = follow_links(path);
      } catch (const fs::filesystem_error& error) {
        throw RunError(fmt::format("cannot write '{}': {}", path, error.code().message()));
      }
      for (const Target& earlier : targets) {
        if (!target.stream && !target.scratch && earlier.destination == target.destination) {
          throw UsageError(fmt::format("two results would be written to '{}'", path));
        }
      }
      const fs::path folder = target.stream ? fs::temp_directory_path() : fs::path(target.destination).parent_path();
      std::random_device random;
      target.temporary = folder / fmt::format(".cnc-{:08x}{:08x}.part", random(), random());
    });
    if (world != nullptr) target.temporary = world->broadcast(target.temporary);
    targets.push_back(std::move(target));
  }
  return targets;
}

StagedFiles::StagedFiles(const std::vector<std::string>& destinations, const Communicator* world, std::size_t scratch)
    : world_(world), targets_(find_targets(destinations, world, scratch)), cleanup_(targets_) {
  together(world_, [&] {
    if (!is_root()) return;
    for (const Target& target : targets_)
      files_.emplace_back(target.temporary, O_WRONLY | O_CREAT | O_EXCL, target.label);
  });
  together(world_, [&] {
    if (is_root()) return;
    try {
      for (const Target& target : targets_) files_.emplace_back(target.temporary, O_WRONLY, target.label);
    } catch (const RunError& error) {
      throw RunError(fmt::format("{} on rank {}; outputs must lie on a file system that all ranks share", error.what(),
                                 world_->rank()));
    }
  });
}

void StagedFiles::commit() {
  together(world_, [&] {
    for (File& file : files_) file.close();
  });
  together(world_, [&] {
    if (!is_root()) return;
    for (const Target& target : targets_) {
      if (target.scratch) continue;
      if (target.stream) {
        File(target.temporary, O_RDONLY).copy_to(File(target.destination, O_WRONLY | O_APPEND));
        continue;
      }
      if (struct stat earlier{}; stat(target.destination.c_str(), &earlier) == 0) {
        chmod(target.temporary.c_str(), earlier.st_mode & ACCESSPERMS);
      }
      if (rename(target.temporary.c_str(), target.destination.c_str()) != 0) fail_on_file("write", target.label);
    }
  });
}

}  // namespace cnc
