#include "mpi/communicator.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "model/errors.hpp"
#include "mpi/check.hpp"

namespace cnc {
namespace {

// MPI counts in `int`.
template <class Byte, class Move>
void in_countable_pieces(Byte* bytes, std::size_t size, Move move) {
  constexpr std::size_t most = std::numeric_limits<int>::max();
  for (std::size_t done = 0; done < size; done += most)
    move(bytes + done, static_cast<int>(std::min(most, size - done)));
}

}  // namespace

bool MpiSession::launched() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

MpiSession::MpiSession() {
  int provided = 0;
  if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS)
    throw RunError("MPI could not be initialised");
  if (provided < MPI_THREAD_SERIALIZED) {
    MPI_Finalize();
    throw RunError("this MPI library does not offer MPI_THREAD_SERIALIZED");
  }
}

MpiSession::~MpiSession() { MPI_Finalize(); }

Communicator::Communicator(MPI_Comm parent) {
  if (const int code = MPI_Comm_dup(parent, &handle_); code != MPI_SUCCESS)
    throw RunError("MPI cannot duplicate the communicator: " + mpi_error_text(code));
  check_mpi(MPI_Comm_rank(handle_, &rank_));
  check_mpi(MPI_Comm_size(handle_, &size_));
}

Communicator::~Communicator() { check_mpi(MPI_Comm_free(&handle_)); }

std::optional<std::string> Communicator::agree(const std::optional<std::string>& failure) const {
  int lowest = failure ? rank_ : size_;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, handle_));
  if (lowest == size_) return std::nullopt;
  return broadcast(failure.value_or(""), lowest);
}

std::string Communicator::broadcast(std::string bytes, int root) const {
  std::uint64_t size = bytes.size();
  check_mpi(MPI_Bcast(&size, 1, MPI_UINT64_T, root, handle_));
  bytes.resize(size);
  in_countable_pieces(bytes.data(), size,
                      [&](char* piece, int count) { check_mpi(MPI_Bcast(piece, count, MPI_BYTE, root, handle_)); });
  return bytes;
}

std::vector<std::string> Communicator::gather(const std::string& bytes) const {
  const std::uint64_t size = bytes.size();
  std::vector<std::uint64_t> sizes(size_);
  check_mpi(MPI_Gather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, 0, handle_));

  // A communicator of its own keeps these messages from a receiver that listens for any tag on this one.
  const Communicator channel(handle_);
  if (rank_ != 0) {
    in_countable_pieces(bytes.data(), size, [&](const char* piece, int count) {
      check_mpi(MPI_Send(piece, count, MPI_BYTE, 0, 0, channel.handle_));
    });
    return {};
  }
  std::vector<std::string> all{bytes};
  for (int source = 1; source < size_; ++source) {
    all.emplace_back(sizes[source], '\0');
    in_countable_pieces(all.back().data(), sizes[source], [&](char* piece, int count) {
      check_mpi(MPI_Recv(piece, count, MPI_BYTE, source, 0, channel.handle_, MPI_STATUS_IGNORE));
    });
  }
  return all;
}

void together(const Communicator* world, const std::function<void()>& work) {
  // The first character of a failure says which kind it is.
  constexpr char usage = 'U';
  constexpr char run = 'R';
  std::optional<std::string> failure;
  try {
    work();
  } catch (const UsageError& error) {
    failure = usage + std::string(error.what());
  } catch (const std::bad_alloc&) {
    failure = run + std::string("out of memory");
  } catch (const std::exception& error) {
    failure = run + std::string(error.what());
  }
  if (world != nullptr) failure = world->agree(failure);
  if (!failure) return;
  if (failure->front() == usage) throw UsageError(failure->substr(1));
  throw RunError(failure->substr(1));
}

}  // namespace cnc
