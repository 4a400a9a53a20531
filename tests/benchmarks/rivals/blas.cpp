// OpenBLAS and its LAPACK, on their own threads.
#include <cblas.h>
#include <lapacke.h>

#include <stdexcept>

#include "rival.hpp"

namespace {

Outcome gemm(Sizes sizes) {
  const auto a = noise<double>(sizes.n * sizes.n, 1, 1);
  const auto b = noise<double>(sizes.n * sizes.n, 1, 2);
  std::vector<double> c(a.size());
  const int n = static_cast<int>(sizes.n);
  const double seconds = seconds_of([&] {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, b.data(), n, 0, c.data(), n);
  });
  return {seconds, c};
}

Outcome cholesky(Sizes sizes) {
  auto a = dominant_matrix(sizes.n);
  const int n = static_cast<int>(sizes.n);
  const double seconds = seconds_of([&] {
    // A row-major lower triangle is a column-major upper one.
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, a.data(), n) != 0) throw std::runtime_error("dpotrf failed");
  });
  for (Index i = 0; i < n; ++i) std::fill_n(&a[i * n + i] + 1, n - i - 1, 0.0);
  return {seconds, a};
}

// Factors the transpose, which has the same pivots. The diagonal dominates, so no rows are exchanged.
Outcome lu(Sizes sizes) {
  auto a = dominant_matrix(sizes.n);
  const int n = static_cast<int>(sizes.n);
  std::vector<int> exchanges(n);
  const double seconds = seconds_of([&] {
    if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, a.data(), n, exchanges.data()) != 0) {
      throw std::runtime_error("dgetrf failed");
    }
  });
  // That leaves the ones on U's diagonal. The graph has them on L's.
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) a[i * n + j] /= a[j * n + j];
    for (Index j = i + 1; j < n; ++j) a[i * n + j] *= a[i * n + i];
  }
  return {seconds, a};
}

}  // namespace

int main(int count, char** words) {
  return run_rival({words, words + count}, {{"gemm", gemm}, {"cholesky", cholesky}, {"lu", lu}});
}
