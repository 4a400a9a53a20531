// Where a program's outputs go: to files as they are made or at the end, to the screen, or nowhere.
#pragma once

#include "checkpoints/saved_stream.hpp"
#include "cli/options.hpp"
#include "io/result_files.hpp"

namespace cnc {

// All its functions are collective, and `world` is null on one rank.
class Results {
 public:
  // With a `stop`, the sizes have its limit. `folder` is null without checkpoints. All must outlive this.
  Results(const Program& program, const Signature& signature, const RunOptions& options, std::vector<Index> sizes,
          const CheckpointFolder* folder, const Communicator* world);

  // For each output: whether `take` takes it. Not collective.
  [[nodiscard]] std::vector<bool> taken() const;

  // Throws if a file could not be written, or the checkpoint's outputs cannot be used.
  void prepare();

  // Deals with the cells that a piece before the last has made. Returns false if they must be kept until the end.
  bool take(int output, const HostArray& cells);

  // Puts on the disk what has been taken. Rank 0 gets what a manifest says of it.
  std::map<std::string, EarlyOutput> sync();

  // The arrays have the cells that were not taken. Rank 0 gets the text for standard output.
  std::string finish(const std::vector<HostArray>& arrays, const Statistics& statistics);

 private:
  [[nodiscard]] std::vector<SavedOutput> saved_outputs(bool streams) const;
  [[nodiscard]] std::size_t position_among_files(int output) const;
  [[nodiscard]] std::size_t header_bytes(int output) const;
  [[nodiscard]] ElementType type_of(int output) const { return program_.item_types[signature_.outputs[output].item]; }
  [[nodiscard]] OutputSink::Kind kind_of(int output) const { return options_.outputs[output].kind; }
  void open_saved(int output, const EarlyOutput* earlier);
  [[nodiscard]] std::string printed(int output, const HostArray& array) const;

  const Program& program_;
  const Signature& signature_;
  const RunOptions& options_;
  std::vector<Index> sizes_;
  const CheckpointFolder* folder_;
  const Communicator* world_;
  std::vector<bool> has_begun_;  // For each output: some of its cells were taken.
  std::map<int, SavedStream> saved_;
  std::optional<ResultFiles> files_;
};

}  // namespace cnc
