// The ranks of one run, and how they agree that it has failed.
#pragma once

#include <mpi.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cnc {

// Initialises MPI, for MPI_THREAD_SERIALIZED, and finalises it.
class MpiSession {
 public:
  // Whether mpirun, srun or the like started this process. If not, it is the only rank and needs no MPI.
  static bool launched();

  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
};

// Owns a duplicate of a communicator, so that its messages never meet the caller's.
// The constructor, the destructor and the functions below `size` are collective.
class Communicator {
 public:
  explicit Communicator(MPI_Comm parent);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  [[nodiscard]] MPI_Comm handle() const { return handle_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  // Every rank gets the failure of the lowest rank that has one.
  [[nodiscard]] std::optional<std::string> agree(const std::optional<std::string>& failure) const;

  // Every rank gets the bytes that `root` gave.
  [[nodiscard]] std::string broadcast(std::string bytes, int root = 0) const;

  // Rank 0 gets each rank's bytes, and the others nothing.
  [[nodiscard]] std::vector<std::string> gather(const std::string& bytes) const;

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

// Collective; `world` is null on one rank. Calls `work`, which must not communicate. If it throws on any rank, every
// rank throws the lowest such rank's error: a UsageError if it was one, and otherwise a RunError.
void together(const Communicator* world, const std::function<void()>& work);

}  // namespace cnc
