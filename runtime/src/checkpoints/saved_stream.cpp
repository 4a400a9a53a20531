#include "checkpoints/saved_stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "io/output.hpp"
#include "model/checksum.hpp"
#include "model/errors.hpp"

namespace cnc {

SavedStream::SavedStream(std::string path, std::size_t element_size, std::size_t header_bytes,
                         const EarlyOutput* earlier, const Communicator* world)
    : path_(std::move(path)), header_bytes_(earlier == nullptr ? header_bytes : earlier->header_bytes), world_(world) {
  together(world_, [&] {
    if (earlier != nullptr || !is_root()) return;
    unlink(path_.c_str());  // A finished output may be another name of it.
    file_.emplace(path_, O_RDWR | O_CREAT | O_EXCL);
  });
  together(world_, [&] {
    if (!file_) file_.emplace(path_, O_RDWR);
    for (const ElementRun all : earlier == nullptr ? std::vector<ElementRun>{} : earlier->runs) {
      const ElementRun own = share_of(all, world_);
      sum_ += file_checksum(*file_, header_bytes_ + own.first * element_size, own.count * element_size);
    }
  });
  if (earlier == nullptr) return;
  if (checksum_text(summed(sum_, world_)) != earlier->checksum)
    throw RunError(fmt::format("'{}' is damaged: its checksum is wrong", path_));
  if (is_root()) runs_ = earlier->runs;
}

void SavedStream::write(const HostArray& cells) {
  write_part(cells, file_.value(), header_bytes_, /*is_sole_writer=*/world_ == nullptr);
  for (const ElementRun run : cells.part()) {
    sum_ += checksum(header_bytes_ + run.first * cells.type().size, cells.bytes(run));
    runs_.push_back(run);
  }
  merge_runs(runs_);
}

EarlyOutput SavedStream::sync() {
  together(world_, [&] { file_.value().sync(); });
  if (world_ != nullptr) {
    const std::vector<ElementRun> own = std::exchange(runs_, {});
    for (const std::string& bytes :
         world_->gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(ElementRun)})) {
      const std::size_t known = runs_.size();
      runs_.resize(known + bytes.size() / sizeof(ElementRun));
      std::ranges::copy(bytes, reinterpret_cast<char*>(runs_.data() + known));
    }
    merge_runs(runs_);
  }
  return {.header_bytes = header_bytes_, .runs = runs_, .checksum = checksum_text(summed(sum_, world_))};
}

void SavedStream::finish(const HostArray& cells) {
  together(world_, [&] {
    write_npy_part(cells, file_.value(), is_root(), header_bytes_);
    file_->close();
  });
}

}  // namespace cnc
