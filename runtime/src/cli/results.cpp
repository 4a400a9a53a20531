#include "cli/results.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "cli/report_files.hpp"
#include "io/npy.hpp"
#include "io/output.hpp"
#include "model/errors.hpp"

namespace cnc {

using Sink = OutputSink::Kind;

Results::Results(const Program& program, const Signature& signature, const RunOptions& options,
                 std::vector<Index> sizes, const CheckpointFolder* folder, const Communicator* world)
    : program_(program),
      signature_(signature),
      options_(options),
      sizes_(std::move(sizes)),
      folder_(folder),
      world_(world),
      has_begun_(signature.outputs.size()) {}

std::vector<bool> Results::taken() const {
  std::vector<bool> taken(signature_.outputs.size());
  for (int output = 0; output < std::ssize(taken); ++output)
    taken[output] = kind_of(output) != Sink::print || folder_ != nullptr;
  return taken;
}

// No shape at which a `stop` may end has a longer header than that of its limit.
std::size_t Results::header_bytes(int output) const {
  return npy_header(type_of(output), shape(signature_.outputs[output], sizes_)).size();
}

std::size_t Results::position_among_files(int output) const {
  return std::ranges::count(std::span(options_.outputs).first(output), Sink::file, &OutputSink::kind);
}

std::vector<SavedOutput> Results::saved_outputs(bool streams) const {
  std::vector<SavedOutput> saved;
  for (int output = 0; output < std::ssize(options_.outputs); ++output) {
    if (kind_of(output) != Sink::file) continue;
    const Signature::Array& array = signature_.outputs[output];
    const auto stream = saved_.find(output);
    const bool may_grow = streams && (!signature_.stop || array.in_pieces);
    saved.push_back({options_.outputs[output].path,
                     {array.name, type_of(output), shape(array, sizes_)},
                     stream != saved_.end() ? stream->second.header_bytes()
                     : may_grow             ? header_bytes(output)
                                            : 0});
  }
  return saved;
}

void Results::open_saved(int output, const EarlyOutput* earlier) {
  saved_.try_emplace(output, folder_->output_path(output), type_of(output).size, header_bytes(output), earlier, world_);
}

// Trying the paths now spares a long run that could not be saved. Unless it streams, no file exists during it.
void Results::prepare() {
  {
    const ResultFiles trial(saved_outputs(/*streams=*/false), report_paths(options_), world_);
  }
  if (folder_ == nullptr || !folder_->latest()) return;
  const std::map<std::string, EarlyOutput>& earlier = folder_->latest()->outputs;
  for (int output = 0; output < std::ssize(signature_.outputs); ++output) {
    const auto found = earlier.find(signature_.outputs[output].name);
    has_begun_[output] = found != earlier.end();
    if (!has_begun_[output]) continue;
    if (!found->second.discarded) {
      open_saved(output, &found->second);
    } else if (kind_of(output) != Sink::discard) {
      throw RunError(
          fmt::format("the checkpoint in '{0}' is of a run that discarded the output {1}; add --out {1}=none",
                      folder_->path(), found->first));
    }
  }
}

bool Results::take(int output, const HostArray& cells) {
  if (!taken()[output]) return false;
  if (!has_begun_[output]) {
    has_begun_[output] = summed(cells.part().size(), world_) > 0;
    if (!has_begun_[output] || kind_of(output) == Sink::discard) return true;
    if (folder_ != nullptr) open_saved(output, nullptr);
    if (folder_ == nullptr && !files_) files_.emplace(saved_outputs(/*streams=*/true), report_paths(options_), world_);
  }
  together(world_, [&] {
    if (saved_.contains(output)) {
      saved_.at(output).write(cells);
    } else if (files_ && kind_of(output) == Sink::file) {
      write_part(cells, files_->stream(position_among_files(output)), header_bytes(output), world_ == nullptr);
    }
  });
  return true;
}

std::map<std::string, EarlyOutput> Results::sync() {
  std::map<std::string, EarlyOutput> outputs;
  for (int output = 0; output < std::ssize(signature_.outputs); ++output) {
    if (!has_begun_[output]) continue;
    outputs[signature_.outputs[output].name] =
        saved_.contains(output) ? saved_.at(output).sync() : EarlyOutput{.discarded = true};
  }
  return outputs;
}

std::string Results::printed(int output, const HostArray& array) const {
  const std::string& name = signature_.outputs[output].name;
  const auto stream = saved_.find(output);
  if (stream == saved_.end()) return printed_array(name, array, world_);
  std::optional<HostArray> whole;
  together(world_, [&] {
    whole.emplace(array.type(), array.shape(), File(stream->second.path(), O_RDONLY), stream->second.header_bytes());
  });
  return printed_array(name, whole.value(), world_);
}

std::string Results::finish(const std::vector<HostArray>& arrays, const Statistics& statistics) {
  for (auto& [output, stream] : saved_) stream.finish(arrays[output]);
  ResultFiles& files =
      files_ ? *files_ : files_.emplace(saved_outputs(/*streams=*/false), report_paths(options_), world_);
  together(world_, [&] {
    const bool is_root = world_ == nullptr || world_->rank() == 0;
    for (int output = 0; output < std::ssize(arrays); ++output) {
      if (kind_of(output) != Sink::file) continue;
      if (!saved_.contains(output)) {
        files.write(position_among_files(output), arrays[output]);
      } else if (is_root) {
        files.adopt(position_among_files(output), arrays[output].shape(), saved_.at(output).path());
      }
    }
    if (is_root) write_reports(statistics, options_, files.staged(), 0);
  });
  files.commit();

  std::string text;
  for (int output = 0; output < std::ssize(arrays); ++output) {
    if (kind_of(output) == Sink::print) text += printed(output, arrays[output]);
  }
  return text;
}

}  // namespace cnc
