#include "dataflow/library_threads.hpp"

// Null unless the graph links that library.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak]] int omp_get_max_threads();
[[gnu::weak]] void omp_set_num_threads(int);
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] int MKL_Set_Num_Threads_Local(int);
}
// NOLINTEND(readability-identifier-naming)

namespace cnc {

SerialLibraries::SerialLibraries() {
  if (omp_get_max_threads != nullptr) openmp_threads_ = omp_get_max_threads();
  if (openblas_get_num_threads != nullptr) openblas_threads_ = openblas_get_num_threads();
  if (openblas_threads_ > 1) openblas_set_num_threads(1);
  if (openmp_threads_ > 1) omp_set_num_threads(1);
  if (MKL_Set_Num_Threads_Local != nullptr) mkl_threads_ = MKL_Set_Num_Threads_Local(1);
}

SerialLibraries::~SerialLibraries() {
  if (openblas_threads_ > 1) openblas_set_num_threads(openblas_threads_);
  if (openmp_threads_ > 1) omp_set_num_threads(openmp_threads_);
  if (MKL_Set_Num_Threads_Local != nullptr) MKL_Set_Num_Threads_Local(mkl_threads_);
}

}  // namespace cnc
