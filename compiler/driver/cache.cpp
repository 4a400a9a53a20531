#include "driver/cache.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <sstream>

#include "model/errors.hpp"

namespace cncc::driver {
namespace {

std::chrono::nanoseconds since_epoch(timespec time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool changed_since(const fs::path& path, std::chrono::nanoseconds time) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && since_epoch(status.st_ctim) >= time;
}

// No path or argument has a NUL in it.
std::string joined_fields(const Words& fields) {
  std::string text;
  for (const std::string& field : fields) text.append(field).push_back('\0');
  return text;
}

void mark_used(const fs::path& path) {
  std::error_code ignored;
  last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

// Another process may be evicting the same entries, so errors mean nothing.
void keep_newest(const fs::path& folder, std::size_t count) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    entries.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(entries, std::greater());
  for (std::size_t i = count; i < entries.size(); ++i) remove_all(entries[i].second, ignored);
}

}  // namespace

std::string file_stamp(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return fmt::format("{} {} {}", status.st_ino, status.st_size, since_epoch(status.st_ctim).count());
}

std::chrono::nanoseconds file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return since_epoch(now);
}

fs::path Cache::default_folder() {
  if (const fs::path chosen = environment_variable("CNCC_CACHE"); !chosen.empty()) return chosen;
  if (const fs::path caches = environment_variable("XDG_CACHE_HOME"); !caches.empty()) return caches / "cncc";
  if (const fs::path home = environment_variable("HOME"); !home.empty()) return home / ".cache/cncc";
  throw cnc::RunError("there is no folder for built programs; set HOME or CNCC_CACHE");
}

Cache::Cache(const fs::path& folder)
    : programs_(absolute(folder) / "cncc-programs"), records_(absolute(folder) / "cncc-records") {
  for (const fs::path& part : {programs_, records_}) {
    std::error_code error;
    create_directories(part, error);
    if (error) {
      throw cnc::RunError(fmt::format("cannot keep built programs in '{}': {}; set CNCC_CACHE to another folder",
                                      folder.string(), error.message()));
    }
  }
}

fs::path Cache::record_path(const Words& key) const {
  return records_ / fmt::format("{:016x}", std::hash<std::string>()(joined_fields(key)));
}

// A record is the program, the warnings, and then each input with its stamp. The program is the last input.
std::optional<CacheEntry> Cache::find(const Words& key) const {
  const fs::path path = record_path(key);
  std::istringstream record(read_file(path).value_or(""));
  const auto next = [&](std::string& field) { return static_cast<bool>(std::getline(record, field, '\0')); };

  CacheEntry entry;
  std::string program;
  if (!next(program) || !next(entry.warnings)) return std::nullopt;
  for (std::string input, stamp; next(input) && next(stamp);) {
    if (file_stamp(input) != stamp) return std::nullopt;
    entry.inputs.emplace_back(input);
  }
  entry.program = program;
  if (entry.inputs.empty() || entry.inputs.back() != entry.program || !exists(entry.program)) return std::nullopt;
  entry.inputs.pop_back();
  mark_used(path);
  mark_used(entry.program.parent_path());
  return entry;
}

void Cache::record(const Words& key, const CacheEntry& entry, std::chrono::nanoseconds started) const {
  if (!entry.knows_inputs) return;
  Words fields{entry.program, entry.warnings};
  for (const fs::path& input : entry.inputs) {
    append(fields, {input, file_stamp(input)});
    if (changed_since(input, started)) return;
  }
  append(fields, {entry.program, file_stamp(entry.program)});
  write_file(record_path(key), joined_fields(fields));
}

fs::path Cache::make_room() const {
  keep_newest(programs_, most_programs - 1);
  keep_newest(records_, 8 * most_programs);
  return programs_;
}

}  // namespace cncc::driver
