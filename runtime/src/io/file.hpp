// An open file whose failures are RunErrors that name it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace cnc {

// Throws a RunError of the form "cannot read 'a.npy': No such file or directory", from errno.
[[noreturn]] void fail_on_file(std::string_view action, const std::string& path);

// Whether a file is there, and is not empty.
bool has_contents(const std::string& path);

class File {
 public:
  // `flags` are open(2)'s. Messages call the file `label`.
  File(const std::string& path, int flags, std::string label);
  File(const std::string& path, int flags) : File(path, flags, path) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // An empty file with no name.
  static File in_memory(std::string label);

  // Holds all that a pipe gives, so that it can be read in any order.
  static File copy_of_stream(const File& stream);

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] std::size_t size() const;

  void read_at(std::size_t offset, std::span<std::byte> bytes) const;
  void write_at(std::size_t offset, std::span<const std::byte> bytes) const;

  // For a file that other machines write too. Without a lock, an NFS client widens a write to whole pages of its
  // cache, and so undoes its neighbours' writes.
  void write_locked_at(std::size_t offset, std::span<const std::byte> bytes) const;

  void copy_to(const File& destination) const;  // From and to their current positions.

  // Returns once what was written would outlast a loss of power.
  void sync() const;

  // Some file systems report a failed write only here.
  void close();

 private:
  File(int descriptor, std::string label) : descriptor_(descriptor), label_(std::move(label)) {}

  int descriptor_ = -1;
  std::string label_;
};

}  // namespace cnc
