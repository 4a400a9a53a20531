// cholesky.cnc, with one BLAS or LAPACK call for each tile.
// A must be positive definite. Only its lower triangle is read.
param N;
[double a : i, j, k];
[double l : i, j];

env -> [A @ a : 0..<N, 0..<N, 0];
env <- [L @ l : 0..<N, 0..<N] else 0;

(pivot : k) where 0 <= k < N
  <- [x @ a : k, k, k]
  -> [root @ l : k, k]
  {
    if (!(x > 0)) throw std::domain_error("the matrix is not positive definite");
    root = std::sqrt(x);
  }

(scale : i, k) where 0 <= k < i < N
  <- [x @ a : i, k, k], [root @ l : k, k]
  -> [y @ l : i, k]
  { y = x / root; }

(update : i, j, k) where 0 <= k < j <= i < N
  <- [x @ a : i, j, k], [p @ l : i, k], [q @ l : j, k]
  -> [y @ a : i, j, k+1]
  { y = std::fma(-p, q, x); }

link "openblas", "lapacke";
cpp {
#include <cblas.h>
#include <lapacke.h>
#include <cnc/gpu_blas.hpp>
}

// A GPU takes all but the diagonal block of each panel. cuBLAS reads by columns, and so sees every block transposed.
coarse (update : i0..<i1, j0..<j1, k0..<k1) on gpu where i0 >= k1, j0 == k0, j1 == k1
  <- [corner @ l : j0..<j1, j0..<j1]
  -> [panel @ l : i0..<i1, j0..<j1] from [a : i0..<i1, j0..<j1, k0]
  {
    const double one = 1;
    CNC_CUBLAS(cublasDtrsm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT,
               panel.extent(1), panel.extent(0), &one, corner.data(), corner.stride(0), panel.data(), panel.stride(0));
  }

coarse (update : i0..<i1, j0..<j1, k0..<k1) on gpu where i0 == j0 >= k1, i1 == j1
  <- [panel @ l : i0..<i1, k0..<k1]
  -> [rest @ a : i0..<i1, j0..<j1, k1] from [a : i0..<i1, j0..<j1, k0]
  {
    const double one = 1, minus_one = -1;
    CNC_CUBLAS(cublasDsyrk, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, panel.extent(0), panel.extent(1),
               &minus_one, panel.data(), panel.stride(0), &one, rest.data(), rest.stride(0));
  }

coarse (update : i0..<i1, j0..<j1, k0..<k1) on gpu where i0 >= j1, j0 >= k1
  <- [left @ l : i0..<i1, k0..<k1], [right @ l : j0..<j1, k0..<k1]
  -> [rest @ a : i0..<i1, j0..<j1, k1] from [a : i0..<i1, j0..<j1, k0]
  {
    const double one = 1, minus_one = -1;
    CNC_CUBLAS(cublasDgemm, CUBLAS_OP_T, CUBLAS_OP_N, rest.extent(1), rest.extent(0), left.extent(1), &minus_one,
               right.data(), right.stride(0), left.data(), left.stride(0), &one, rest.data(), rest.stride(0));
  }

// The diagonal block of a panel. LAPACK reads it by columns, and so sees an upper triangle.
coarse (update : i0..<i1, j0..<j1, k0..<k1) where i0 == j0 == k0, i1 == j1 == k1
  -> [corner @ l : i0..<i1, j0..<j1] from [a : i0..<i1, j0..<j1, k0]
  {
    const auto status = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', corner.extent(0), corner.data(), corner.stride(0));
    // OpenBLAS lets a NaN pass as a pivot. It then reaches the last one.
    const double last = corner.data()[(corner.extent(0) - 1) * (corner.stride(0) + 1)];
    if (status != 0 || std::isnan(last)) throw std::domain_error("the matrix is not positive definite");
  }

// The rest of the panel.
coarse (update : i0..<i1, j0..<j1, k0..<k1) where i0 >= k1, j0 == k0, j1 == k1
  <- [corner @ l : j0..<j1, j0..<j1]
  -> [panel @ l : i0..<i1, j0..<j1] from [a : i0..<i1, j0..<j1, k0]
  {
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, panel.extent(0), panel.extent(1),
                1, corner.data(), corner.stride(0), panel.data(), panel.stride(0));
  }

// The trailing matrix: on its diagonal, and below.
coarse (update : i0..<i1, j0..<j1, k0..<k1) where i0 == j0 >= k1, i1 == j1
  <- [panel @ l : i0..<i1, k0..<k1]
  -> [rest @ a : i0..<i1, j0..<j1, k1] from [a : i0..<i1, j0..<j1, k0]
  {
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, panel.extent(0), panel.extent(1),
                -1, panel.data(), panel.stride(0), 1, rest.data(), rest.stride(0));
  }

coarse (update : i0..<i1, j0..<j1, k0..<k1) where i0 >= j1, j0 >= k1
  <- [left @ l : i0..<i1, k0..<k1], [right @ l : j0..<j1, k0..<k1]
  -> [rest @ a : i0..<i1, j0..<j1, k1] from [a : i0..<i1, j0..<j1, k0]
  {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rest.extent(0), rest.extent(1), left.extent(1),
                -1, left.data(), left.stride(0), right.data(), right.stride(0), 1, rest.data(), rest.stride(0));
  }
