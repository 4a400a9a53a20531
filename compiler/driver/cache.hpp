// Built programs, found again by a key for as long as the files that they came from stay as they were.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "driver/files.hpp"
#include "driver/process.hpp"

namespace cncc::driver {

// Changes whenever the file does, also when it appears or disappears.
std::string file_stamp(const fs::path& path);

// The time that a file changed now would bear.
std::chrono::nanoseconds file_clock();

struct CacheEntry {
  fs::path program;
  std::string warnings;
  std::vector<fs::path> inputs;  // Absolute. They include files whose absence mattered.
  bool knows_inputs = true;      // If not, it is never found again.
};

// Any number of processes may share one: a program is never changed once built, and a key moves to it atomically.
class Cache {
 public:
  // CNCC_CACHE, or else cncc/ in the user's cache folder.
  static fs::path default_folder();

  explicit Cache(const fs::path& folder = default_folder());

  [[nodiscard]] std::optional<CacheEntry> find(const Words& key) const;

  // Does nothing if an input has changed since `started`, because the program may have either version in it.
  void record(const Words& key, const CacheEntry& entry, std::chrono::nanoseconds started) const;

  // Where to make a ScratchFolder for a new program. Evicts those unused for longest.
  [[nodiscard]] fs::path make_room() const;

  static constexpr std::size_t most_programs = 256;

 private:
  [[nodiscard]] fs::path record_path(const Words& key) const;

  fs::path programs_;
  fs::path records_;
};

}  // namespace cncc::driver
