// The files that a run writes, in whatever formats their names ask for.
#pragma once

#include <string>
#include <vector>

#include "io/array.hpp"
#include "io/named_array.hpp"
#include "io/staged_files.hpp"

namespace cnc {

struct SavedOutput {
  std::string path;                 // As after `--out NAME=`.
  NamedArray array;                 // With the output's name, and no data.
  std::size_t streamed_header = 0;  // If not 0, cells may be written early, after a header of this length.
};

// Each rank writes its part of a .npy file in place. Rank 0 writes the other formats: from memory if it is alone, and
// otherwise from a temporary .npy file. A file with other arrays in it is copied, changed and then put back, so it is
// never seen half written.
class ResultFiles {
 public:
  // Collective; `world` is null on one rank. Throws on every rank if something could not be written.
  ResultFiles(const std::vector<SavedOutput>& outputs, const std::vector<std::string>& reports,
              const Communicator* world);

  // The reports come first in it.
  [[nodiscard]] const StagedFiles& staged() const { return staged_; }

  // Takes this rank's part of an output. The array must live until `commit`.
  void write(std::size_t output, const HostArray& array);

  // The .npy file of an output that is written early. `write` completes it.
  [[nodiscard]] const File& stream(std::size_t output) const { return staged_[places_[output].staged]; }

  // On rank 0, in place of `write`: takes a complete .npy file, which stays as it is.
  void adopt(std::size_t output, const std::vector<Index>& shape, const std::string& path);

  // Collective.
  void commit();

 private:
  struct Destination {
    ArrayPath path;
    std::vector<NamedArray> arrays;
  };

  struct Place {
    std::size_t destination = 0;
    std::size_t array = 0;
    std::size_t staged = 0;  // The file that takes the ranks' parts.
    std::size_t header_bytes = 0;
  };

  std::vector<std::string> arrange(const std::vector<SavedOutput>& outputs, std::vector<std::string> paths);
  void pack();

  const Communicator* world_;
  std::size_t reports_;
  std::vector<Destination> destinations_;
  std::vector<Place> places_;  // For each output.
  std::size_t scratch_files_ = 0;
  StagedFiles staged_;
};

}  // namespace cnc
