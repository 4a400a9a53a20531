// The file checkpoint.json. docs/checkpoint-format.md describes it, and every later release must read it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runs/bookmark.hpp"

namespace cnc {

// What decides a run's result.
struct Identity {
  std::string graph;  // Its name, for people.
  std::string source;
  std::map<std::string, std::string> parameters;
  std::map<std::string, std::string> inputs;  // Their checksums.
};

// The file of one rank's kept values.
struct ValueFile {
  std::size_t bytes = 0;
  std::string checksum;
};

// An output of which cells were made before the cut.
struct EarlyOutput {
  bool discarded = false;
  std::size_t header_bytes = 0;
  std::vector<ElementRun> runs;
  std::string checksum;
};

struct Manifest {
  Identity identity;
  Index number = 0;  // It counts the checkpoints of a folder, and is in the names of their files.
  Bookmark bookmark;
  std::vector<ValueFile> values;
  std::map<std::string, EarlyOutput> outputs;
};

std::string manifest_text(const Manifest& manifest);

// Throws a RunError, which calls the file `label`, if it is damaged or of a later version.
Manifest parse_manifest(const std::string& text, const std::string& label);

}  // namespace cnc
