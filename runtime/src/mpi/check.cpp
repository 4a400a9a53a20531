#include "mpi/check.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace cnc {

std::string mpi_error_text(int code) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  if (MPI_Error_string(code, text.data(), &length) != MPI_SUCCESS) return fmt::format("error {}", code);
  return text.substr(0, length);
}

void abort_job(const std::string& reason) {
  fmt::print(stderr, "cnc: error: {}\n", reason);
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

void abort_on_mpi_error(int code) { abort_job("an MPI call failed: " + mpi_error_text(code)); }

}  // namespace cnc
