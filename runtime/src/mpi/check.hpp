// MPI's return codes. A caller's communicator may have MPI_ERRORS_RETURN, and its duplicates inherit that.
#pragma once

#include <mpi.h>

#include <string>

namespace cnc {

std::string mpi_error_text(int code);

// Says why, and ends all ranks. An exception would leave the others waiting for this one, and free buffers that MPI
// may still write.
[[noreturn]] void abort_job(const std::string& reason);
[[noreturn]] void abort_on_mpi_error(int code);

inline void check_mpi(int code) {
  if (code != MPI_SUCCESS) abort_on_mpi_error(code);
}

}  // namespace cnc
